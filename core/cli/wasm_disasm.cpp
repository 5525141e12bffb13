#include <fmt/format.h>

#include <cstdio>

#include "core/base/text.h"
#include "core/cli/command.h"
#include "core/wasm/disassembler.h"
#include "core/wasm/source/line_table.h"
#include "core/wasm/source/module_file.h"

namespace borescope::cli {
namespace {

// Prints a listing, with a comment wherever the source line changes and one at the error.
class Printer {
 public:
  Printer(const wasm::LineTable& lines, const std::optional<wasm::ModuleError>& error)
      : lines_(lines), error_(error) {}

  void print(const wasm::ListingLine& line) {
    std::string text = format_line(line);
    if (line.kind == wasm::LineKind::kInstruction) {
      append_source(line.bytes.begin, text);
    } else {
      shown_ = {};
    }
    if (error_ && line.bytes.contains(error_->offset)) text += "  ;; error: " + error_->message;
    text += '\n';
    std::fwrite(text.data(), 1, text.size(), stdout);
  }

 private:
  void append_source(std::uint32_t offset, std::string& text) {
    std::optional<wasm::SourceLocation> source = lines_.find(offset);
    if (!source || (source->line == shown_.line && source->file == shown_.file)) return;
    text += fmt::format("  ;; {}:{}", printable(source->file), source->line);
    shown_ = std::move(*source);
  }

  const wasm::LineTable& lines_;
  const std::optional<wasm::ModuleError>& error_;
  wasm::SourceLocation shown_;
};

class WasmDisasm : public Command {
 public:
  std::vector<Argument> arguments() override {
    return {{.names = "MODULE", .target = &path_, .help = "Binary or text", .required = true},
            {.names = "--function",
             .target = &function_,
             .help = "List only this export, name or index",
             .value_name = "FUNCTION"},
            {.names = "--demangle",
             .target = &demangles_,
             .help = "Spell C++ and Rust names as their source does"}};
  }

  Result<int> run() override {
    Result<std::string> bytes = wasm::read_module_file(path_);
    if (!bytes) return std::unexpected(bytes.error());
    const auto [module, error] = wasm::inspect_module(std::move(*bytes));
    const wasm::Names names(*module);
    const wasm::LineTable lines = wasm::LineTable::load(*module, path_);
    const wasm::Disassembler disassembler(*module, names, demangles_);

    Printer printer(lines, error);
    if (function_.empty()) {
      disassembler.list([&](const wasm::ListingLine& line) { printer.print(line); });
    } else if (const std::optional<std::uint32_t> index = names.find_function(function_)) {
      for (const wasm::ListingLine& line : disassembler.function(*index)) printer.print(line);
    } else if (!error) {
      return failure(fmt::format("{} has no function {}", path_, function_));
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) return system_failure("standard output");

    for (const std::string& warning : names.warnings()) tell(path_ + ": warning: " + warning);
    for (const std::string& warning : lines.warnings()) tell(path_ + ": warning: " + warning);
    if (error) tell(path_ + ": invalid at " + error->describe());
    return error ? kExitFinding : kExitClean;
  }

 private:
  std::string path_;
  std::string function_;
  bool demangles_ = false;
};

const Registration<WasmDisasm> registration("wasm disasm",
                                            "List a module in the text format, with offsets",
                                            "borescope wasm disasm app.wasm --function main");

}  // namespace
}  // namespace borescope::cli
