#include "core/dap/sources.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace borescope::dap {
namespace {

std::string last_name(const std::string& path) {
  return std::filesystem::path(path).filename();
}

}  // namespace

Json Sources::place(Json source, std::uint32_t line, std::uint32_t column) const {
  return {{"source", std::move(source)},
          {"line", line - 1 + numbering_.first_line},
          {"column", std::max(column, 1U) - 1 + numbering_.first_column}};
}

std::size_t Sources::reference_to(const Text& text) {
  const std::size_t index = std::ranges::find(texts_, text) - texts_.begin();
  if (index == texts_.size()) texts_.push_back(text);
  return index + 1;
}

const Sources::Text* Sources::find_text(const Arguments& source) const {
  const std::uint64_t reference = source.count("sourceReference").value_or(0);
  if (reference > texts_.size()) throw Refusal{"that listing is from another session"};
  return reference != 0 ? &texts_[reference - 1] : nullptr;
}

const std::vector<wasm::ListingLine>& Sources::lines_of(const Listing& listing) {
  const auto [entry, is_new] = listings_.try_emplace(listing);
  if (is_new) entry->second = listing.module->disassembler.function(listing.function);
  return entry->second;
}

// The file on disk comes first, since that is where the user sets breakpoints and makes changes.
const Json& Sources::source_of(const File& file) {
  const auto [entry, is_new] = known_files_.try_emplace(file);
  Json& source = entry->second;
  if (!is_new) return source;
  const std::string name = printable(last_name(file.name));
  if (const auto path = files_.find(*file.module, file.name)) {
    source = {{"name", name}, {"path", absolute(*path).lexically_normal().string()}};
  } else if (file.module->lines.text_of(file.name)) {
    source = {{"name", name}, {"sourceReference", reference_to(file)}, {"origin", "source map"}};
  }
  return source;
}

Json Sources::place_of(const replay::ModuleSymbols& module, const wasm::SourceLocation& at) {
  const Json& source = source_of({&module, at.file});
  return source.is_null() ? Json() : place(source, at.line, at.column);
}

Json Sources::place_of(const replay::Frame& frame) {
  const std::optional<wasm::SourceLocation> at = frame.source();
  if (Json found = at ? place_of(*frame.module, *at) : Json(); !found.is_null()) return found;
  const Listing listing{frame.module, frame.function->index};
  const std::vector<wasm::ListingLine>& lines = lines_of(listing);
  const auto line = std::ranges::partition_point(
      lines, [&](const wasm::ListingLine& each) { return each.bytes.end <= frame.offset; });
  const std::string origin =
      at ? fmt::format("{}:{} was not found", at->file, at->line) : frame.module->label;
  return place({{"name", fmt::format("func{}.wat", listing.function)},
                {"sourceReference", reference_to(listing)},
                {"origin", printable(origin)}},
               line - lines.begin() + 1, 1);
}

std::vector<Sources::File> Sources::files_of(const Arguments& source) {
  if (const Text* text = find_text(source)) {
    const File* file = std::get_if<File>(text);
    return file != nullptr ? std::vector{*file} : std::vector<File>();
  }
  const std::string path = source.text("path");
  std::vector<File> files;
  for (const auto& module : symbols_.modules()) {
    for (const std::string& name : module->lines.files_named(last_name(path))) {
      const File file{module.get(), name};
      std::error_code ignored;
      if (std::filesystem::equivalent(Arguments(source_of(file)).text("path"), path, ignored)) {
        files.push_back(file);
      }
    }
  }
  return files;
}

std::uint32_t Sources::line_of(const Arguments& arguments) const {
  const std::uint64_t line = arguments.count("line").value_or(0);
  return std::clamp<std::uint64_t>(line + 1 - numbering_.first_line, 1, UINT32_MAX);
}

Sources::Line Sources::find_code(const Arguments& source, std::uint32_t line) {
  const Text* text = find_text(source);
  if (const Listing* listing = text != nullptr ? std::get_if<Listing>(text) : nullptr) {
    const std::vector<wasm::ListingLine>& lines = lines_of(*listing);
    for (std::uint32_t index = line - 1; index < lines.size(); ++index) {
      if (lines[index].kind != wasm::LineKind::kInstruction || !is_step(lines[index].opcode))
        continue;
      return {{{listing->module->module.get(), lines[index].bytes.begin}},
              index + numbering_.first_line};
    }
    throw Refusal{"no instruction is at or after this line"};
  }
  const std::vector<File> files = files_of(source);
  Line found;
  for (const auto& [module, name] : files) {
    const replay::Locations locations = locations_of_line(*module, name, line, true);
    if (locations.empty()) continue;
    found.locations.append_range(locations);
    // A function's first line stands for the one after its prologue.
    const std::optional<wasm::SourceLocation> at = module->lines.find(locations.front().offset);
    found.number = (at && at->file == name ? at->line : line) - 1 + numbering_.first_line;
  }
  if (!found.locations.empty()) return found;
  if (!files.empty()) throw Refusal{"no code is at or after this line"};
  for (const auto& module : symbols_.modules()) {
    for (const std::string& name : module->lines.files_named(last_name(source.text("path")))) {
      if (replay::is_library_file(name)) continue;
      throw Refusal{
          fmt::format(R"(if this file is the program's {}, set "sources" or "sourceFileMap")",
                      printable(name))};
    }
  }
  const bool has_lines = std::ranges::any_of(
      symbols_.modules(), [](const auto& module) { return !module->lines.empty(); });
  throw Refusal{has_lines ? "the Wasm has no code from this file"
                          : "there are no source lines: build the module with -g or a source map"};
}

Json Sources::content(const Arguments& arguments) const {
  const Text* text = find_text(arguments);
  if (text == nullptr) text = find_text(arguments.object("source"));
  if (text == nullptr) throw Refusal{"the file is not at hand"};
  if (const File* file = std::get_if<File>(text)) {
    return {{"content", file->module->lines.text_of(file->name).value_or("")}};
  }
  std::string listing;
  for (const wasm::ListingLine& line : listings_.at(std::get<Listing>(*text))) {
    listing += format_line(line) + '\n';
  }
  return {{"content", listing}};
}

}  // namespace borescope::dap
