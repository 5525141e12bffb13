#include "core/wasm/decoder.h"

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/names.h"
#include "core/wasm/section_decoder.h"

namespace borescope::wasm {
namespace {

constexpr std::string_view kMagic("\0asm", 4);
constexpr std::uint64_t kComponentVersion = 0x1000d;

std::optional<ModuleError> in_place(std::optional<ModuleError> error, std::string_view place) {
  if (error) error->place = place;
  return error;
}

std::string section_place(SectionId id) {
  return fmt::format("the {} section", to_string(id));
}

// A download often leaves an error page or a compressed file in place of the module.
std::string describe_start(std::string_view start) {
  std::string text;
  for (const unsigned char byte : start) text += fmt::format(" {:02x}", byte);
  if (start.starts_with('<')) text += ", as in an HTML page";
  if (start.starts_with("\x1f\x8b")) text += ", as in a gzip file";
  return text;
}

void read_header(ByteReader& reader) {
  if (const std::string_view start = reader.bytes(4, "the magic number"); start != kMagic) {
    reader.fail(Fault::kMalformed, 0,
                "expected the magic number 00 61 73 6d, found" + describe_start(start));
  }
  const std::uint64_t version = reader.fixed(4, "the version");
  if (version == kComponentVersion) {
    reader.fail(Fault::kMalformed, 4, "expected a core module, found a component");
  } else if (version != 1) {
    reader.fail(Fault::kMalformed, 4, fmt::format("expected version 1, found {}", version));
  }
}

std::optional<ModuleError> read_section(Module& module, FunctionValidator& validator,
                                        ByteReader& reader, SectionId& previous) {
  const std::uint32_t start = reader.offset();
  Section section;
  section.id = static_cast<SectionId>(
      reader.flags(static_cast<std::uint8_t>(SectionId::kTag), "a section's id"));
  if (!reader.ok()) return reader.error();
  section.payload = reader.range(reader.u32("a section's size"), "a section");
  section.whole = {start, section.payload.end};

  if (section.id == SectionId::kCustom) {
    ByteReader payload(module.bytes, section.payload);
    section.name = payload.name("a custom section's name");
    section.payload.begin = payload.offset();
    if (!payload.ok()) reader.fail(*payload.error());
  } else {
    if (rank(section.id) <= rank(previous)) {
      reader.fail(Fault::kMalformed, start,
                  fmt::format("expected a section that may follow {}", section_place(previous)));
    }
    previous = section.id;
  }
  std::optional<ModuleError> error = reader.error();
  if (!error) {
    module.sections.push_back(section);
    error = SectionDecoder(module, section, validator).decode();
  }
  return error ? in_place(error, section_place(section.id)) : error;
}

// Finds the sections that another one promised and that never came.
std::optional<ModuleError> check_counts(const Module& module) {
  const auto end = static_cast<std::uint32_t>(module.bytes.size());
  const std::size_t bodies = module.functions.size() - module.imported_function_count;
  if (bodies != 0 && module.find_section(SectionId::kCode) == nullptr) {
    return ModuleError{Fault::kMalformed, end,
                       fmt::format("expected {} bodies, found no section", bodies),
                       section_place(SectionId::kCode)};
  }
  if (module.data_count && *module.data_count != module.data.size()) {
    const Section* data = module.find_section(SectionId::kData);
    return ModuleError{Fault::kMalformed, data != nullptr ? data->payload.begin : end,
                       fmt::format("expected {} segments as the data count section says, found {}",
                                   *module.data_count, module.data.size()),
                       section_place(SectionId::kData)};
  }
  return std::nullopt;
}

std::optional<ModuleError> read_sections(Module& module, FunctionValidator& validator) {
  if (module.bytes.size() > kMaxModuleSize) {
    return ModuleError{Fault::kOverLimit, 0,
                       fmt::format("expected a module of at most {} bytes, found {}",
                                   kMaxModuleSize, module.bytes.size())};
  }
  ByteReader reader(module.bytes, {0, static_cast<std::uint32_t>(module.bytes.size())});
  read_header(reader);
  if (!reader.ok()) return in_place(reader.error(), "the header");
  module.sections.reserve(rank(SectionId::kData));
  SectionId previous = SectionId::kCustom;
  while (!reader.at_end()) {
    if (auto error = read_section(module, validator, reader, previous)) return error;
  }
  return check_counts(module);
}

std::optional<ModuleError> validate_bodies(const Module& module, FunctionValidator& validator) {
  constexpr std::size_t kLongestName = 200;
  for (auto index = module.imported_function_count; index < module.functions.size(); ++index) {
    validator.start(index);
    if (validator.finish()) continue;
    ModuleError error = *validator.error();
    error.function = index;
    error.place = fmt::format("function {}", index);
    const std::string name(Names(module).find(NameKind::kFunction, index).substr(0, kLongestName));
    if (!name.empty()) error.place += fmt::format(" (${})", printable(name));
    return error;
  }
  return std::nullopt;
}

}  // namespace

InspectedModule inspect_module(std::string bytes) {
  auto module = std::make_shared<Module>();
  module->bytes = std::move(bytes);
  FunctionValidator validator(*module);
  std::optional<ModuleError> error = read_sections(*module, validator);
  if (!error) error = validate_bodies(*module, validator);
  return {std::move(module), std::move(error)};
}

std::expected<std::shared_ptr<const Module>, ModuleError> decode_module(std::string bytes) {
  InspectedModule inspected = inspect_module(std::move(bytes));
  if (inspected.error) return std::unexpected(std::move(*inspected.error));
  return std::move(inspected.module);
}

}  // namespace borescope::wasm
