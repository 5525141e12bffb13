#pragma once

#include <QString>
#include <memory>
#include <optional>
#include <vector>

#include "core/debug/frames.h"
#include "core/wasm/decoder.h"

namespace borescope::gui {

// A module, valid or not, with what it takes to list it. Any thread may read it.
class ListedModule : public std::enable_shared_from_this<ListedModule> {
 public:
  explicit ListedModule(std::shared_ptr<const replay::ModuleSymbols> symbols);
  ListedModule(wasm::InspectedModule invalid, const QString& label);
  static std::shared_ptr<const ListedModule> decode(std::string bytes, const std::string& path);

  const wasm::Module& module() const { return *module_; }
  const wasm::Names& names() const { return symbols_ ? symbols_->names : *own_names_; }
  const wasm::Disassembler& disassembler() const {
    return symbols_ ? symbols_->disassembler : *own_disassembler_;
  }
  // Null for an invalid module, which has an error instead.
  const std::shared_ptr<const replay::ModuleSymbols>& symbols() const { return symbols_; }
  const std::optional<wasm::ModuleError>& error() const { return error_; }

  const QString& label() const { return label_; }
  // Demangled and printable.
  const QString& function_name(std::uint32_t index) const { return function_names_[index]; }
  // "add($lhs i32, $rhs i32) → i32"
  QString signature(std::uint32_t function) const;
  // What Names::find_function takes for exactly this function.
  std::string text_for_function(std::uint32_t index) const;
  // With the name of a defined type in place of its index.
  QString type_name(wasm::ValueType type) const;
  bool has_lines() const { return symbols_ && !symbols_->lines.empty(); }

 private:
  void name_functions();

  std::shared_ptr<const wasm::Module> module_;
  std::shared_ptr<const replay::ModuleSymbols> symbols_;
  std::optional<wasm::ModuleError> error_;
  std::optional<wasm::Names> own_names_;
  std::optional<wasm::Disassembler> own_disassembler_;
  QString label_;
  std::vector<QString> function_names_;
};

using Modules = std::vector<std::shared_ptr<const ListedModule>>;

// In place of a function: everything in a module that is outside their bodies.
constexpr std::uint32_t kDeclarations = UINT32_MAX;

// A place in the code, or a function of the host.
struct Site {
  const ListedModule* module = nullptr;
  std::uint32_t function = 0;
  std::uint32_t offset = 0;
  QString host_name;
  // Of a frame: the inlined call that it is, and the one that it is making.
  const dwarf::Block* inlined = nullptr;
  const dwarf::Block* callee = nullptr;

  QString name() const;
  std::optional<wasm::SourceLocation> source() const;
  // "ledger.c:21", or else "0x1a3".
  QString position() const;
  bool operator==(const Site&) const = default;
};

// `modules` must include that of `location`.
Site site_of(const Modules& modules, interp::CodeLocation location);
Site site_of(const Modules& modules, const interp::Function& function, std::uint32_t offset);
Site site_of(const Modules& modules, const replay::Frame& frame);
// Of those that are valid.
replay::Symbols symbols_of(const Modules& modules);

QString hex_text(std::uint64_t number);

}  // namespace borescope::gui
