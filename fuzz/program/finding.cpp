#include "fuzz/program/finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <deque>
#include <filesystem>
#include <fstream>
#include <ranges>

#include "core/base/file.h"
#include "core/base/text.h"
#include "core/wasm/disassembler.h"
#include "fuzz/generator/random.h"

namespace borescope::fuzz {
namespace {

using nlohmann::ordered_json;

constexpr const char* kModuleFile = "module.wasm";
constexpr std::string_view kFolderMark = "FOLDER/";

std::string byte_lines(std::string_view bytes, const char* lead, const char* byte_format) {
  constexpr std::size_t kBytesInLine = 16;
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    if (at % kBytesInLine == 0) text += (at == 0 ? "" : "\n") + fmt::format(fmt::runtime(lead), at);
    text += fmt::format(fmt::runtime(byte_format), static_cast<std::uint8_t>(bytes[at]));
  }
  return text;
}

std::string shell_script(const Subject& subject, const Report& finding, bool is_valid) {
  std::string script = fmt::format(
      "// {}: {}\nconst bytes = new Uint8Array([\n{}\n]);\n"
      "const say = globalThis.console?.log ?? print;\n"
      "say(`WebAssembly.validate gives ${{WebAssembly.validate(bytes)}}, and should give {}`);\n",
      printable(subject.describe()), printable(finding.summary),
      byte_lines(finding.input, " ", " {:#04x},"), is_valid);
  return is_valid ? script + "new WebAssembly.Module(bytes);\n" : script;
}

std::string command_script(const Subject& subject, const Report& finding, bool is_valid) {
  std::string escaped;
  for (const unsigned char byte : finding.input) escaped += fmt::format("\\{:03o}", byte);
  return fmt::format(
      "#!/bin/sh\n# {}\nmodule=$(mktemp -d)/{}\nprintf '{}' >\"$module\"\n{}\n"
      "echo \"It exits with $?, and should {} the module.\"\n",
      printable(finding.summary), kModuleFile, escaped,
      [&] {
        std::string line = join_command(subject.command_for(kModuleFile));
        return line.replace(line.rfind(kModuleFile), std::strlen(kModuleFile), "\"$module\"");
      }(),
      is_valid ? "accept" : "refuse");
}

// The text form, in which the line that holds `offset` is marked.
std::string listing(const std::string& bytes, std::optional<std::uint32_t> offset) {
  const auto [module, error] = wasm::inspect_module(bytes);
  const wasm::Names names(*module);
  std::string text;
  wasm::Disassembler(*module, names).list([&](const wasm::ListingLine& line) {
    text += format_line(line) + (offset && line.bytes.contains(*offset) ? "  ;; <-- here\n" : "\n");
  });
  if (!offset || text.contains(";; <-- here")) return text;
  // An entry that is malformed has no line, and an encoding shows in none.
  return text +
         fmt::format(";; At offset {:#x}, the bytes {:02x}{}  ;; <-- here\n", *offset,
                     fmt::join(bytes | std::views::drop(*offset) | std::views::take(12) |
                                   std::views::transform([](char byte) { return byte & 0xff; }),
                               " "),
                     error ? ": " + printable(error->message) : "");
}

// The lines of a listing that lead up to its mark.
std::string excerpt(const std::string& text) {
  constexpr std::size_t kMostLines = 60;
  std::deque<std::string_view> lines;
  bool is_marked = false;
  for (const auto line : std::views::split(text, '\n')) {
    if (is_marked && lines.size() == kMostLines) break;
    if (lines.size() == kMostLines) lines.pop_front();
    is_marked |= lines.emplace_back(line).ends_with("<-- here");
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string command_in(std::vector<std::string> words, const std::string& folder) {
  for (std::string& word : words) {
    if (word.starts_with(kFolderMark)) word.replace(0, kFolderMark.size() - 1, folder);
  }
  return printable(join_command(words));
}

std::string report(const Report& finding, const std::string& folder, const std::string& text_form) {
  constexpr std::size_t kMostBytesShown = 1024;
  std::string text =
      fmt::format("{}: {}\n\n", printable(finding.subject), printable(finding.summary));
  const auto row = [&](std::string_view label, const std::string& value) {
    if (!value.empty()) text += fmt::format("{:<11}{}\n", label, value);
  };
  row("Subject:", printable(finding.description));
  row("Rule:", printable(finding.rule));
  row("Known as:", finding.known_as);
  row("Reproduce:", command_in(finding.reproduce, folder));
  for (const auto& command : finding.open) row("Open:", command_in(command, folder));
  if (!finding.verdicts.empty()) text += '\n';
  for (const Report::Verdict& verdict : finding.verdicts) {
    text += fmt::format("{:<8} {}{}{}\n", verdict.side, printable(verdict.subject),
                        verdict.message.empty() ? "" : ": ", printable(verdict.message));
  }
  if (!finding.details.empty()) text += '\n';
  for (const auto line : std::views::split(finding.details, '\n')) {
    text += printable(std::string_view(line)) + '\n';
  }
  if (!text_form.empty()) text += '\n' + excerpt(text_form);
  return text +
         fmt::format("\nThe input, {} bytes:\n{}\n", finding.input.size(),
                     byte_lines(finding.input.substr(0, kMostBytesShown), "{:06x} ", " {:02x}"));
}

Result<> write_whole(const std::string& path, std::string_view contents) {
  auto file = OutputFile::create(path);
  if (!file) return std::unexpected(file.error());
  file->write(contents);
  return file->commit();
}

}  // namespace

std::string name_for(std::string_view text) {
  return fmt::format("{:012x}", Random(text).bits() >> 16);
}

std::vector<std::string> view_command(const Report& finding) {
  std::vector<std::string> words = {"borescope", "view", std::string(kFolderMark) + kModuleFile};
  if (finding.offset)
    words.insert(words.end(), {"--offset", fmt::format("{:#x}", *finding.offset)});
  return words;
}

Report report_on(const Subject& subject, const Difference& difference, std::string input) {
  const std::optional<wasm::ModuleError> error = wasm::inspect_module(input).error;
  Report finding{.subject = subject.name,
                 .description = subject.describe(),
                 .kind = std::string(to_string(difference.kind)),
                 .offset = difference.offset,
                 .input = std::move(input)};
  constexpr std::array kLeads = {"accepts an invalid module", "refuses a valid module", "crashes",
                                 "hangs"};
  finding.summary =
      fmt::format("{}: {}{}", kLeads.at(std::to_underlying(difference.kind)), difference.message,
                  difference.is_in_dead_code ? ", in unreachable code" : "");
  if (!difference.remark.empty()) finding.summary += " (" + difference.remark + ")";
  constexpr std::array kSources = {"The binary format", "Validation", "A limit"};
  finding.rule = !error
                     ? "The module is valid in WebAssembly 3.0 with threads and legacy exceptions."
                     : fmt::format("{}: {}.", kSources.at(std::to_underlying(error->fault)),
                                   error->describe());
  const std::string script = subject.is_shell ? "reproduce.js" : "reproduce.sh";
  finding.files = {
      {kModuleFile, finding.input},
      {script, (subject.is_shell ? shell_script : command_script)(subject, finding, !error)}};
  const std::string path = std::string(kFolderMark) + script;
  finding.reproduce =
      subject.is_shell ? subject.command_for(path) : std::vector<std::string>{"sh", path};
  finding.open = {view_command(finding)};
  return finding;
}

Result<> save_finding(const Report& finding, const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  auto files = finding.files;
  std::string text_form;
  if (const auto module =
          std::ranges::find(files, kModuleFile, [](auto& file) { return file.first; });
      module != files.end()) {
    text_form = listing(module->second, finding.offset);
    files.emplace_back("module.wat", text_form);
  }
  files.emplace_back("report.txt", report(finding, folder, text_form));

  ordered_json verdicts = ordered_json::array();
  for (const auto& [subject, side, message] : finding.verdicts) {
    verdicts.push_back({{"subject", subject}, {"verdict", side}, {"message", message}});
  }
  const ordered_json json = {
      {"subject", finding.subject},
      {"kind", finding.kind},
      {"summary", finding.summary},
      {"file", files.front().first},
      {"rule", finding.rule},
      {"offset", finding.offset ? ordered_json(*finding.offset) : nullptr},
      {"known_as", finding.known_as.empty() ? nullptr : ordered_json(finding.known_as)},
      {"verdicts", verdicts}};
  files.emplace_back("finding.json",
                     json.dump(2, ' ', false, ordered_json::error_handler_t::replace));
  for (const auto& [name, contents] : files) {
    if (auto written = write_whole(folder + "/" + name, contents); !written) return written;
  }
  return {};
}

std::optional<ordered_json> load_finding(const std::string& folder) {
  ordered_json json = ordered_json::parse(std::ifstream(folder + "/finding.json"), nullptr, false);
  for (const char* key : {"subject", "kind", "summary", "file"}) {
    if (!json.contains(key) || !json[key].is_string()) return std::nullopt;
  }
  json["file"] = folder + "/" + json["file"].get<std::string>();
  json["report"] = folder + "/report.txt";
  return json;
}

}  // namespace borescope::fuzz
