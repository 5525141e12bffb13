#pragma once

#include <map>

#include "gui/stepper/model/listed_module.h"

namespace borescope::gui {

// The rows of the code view for one function, or for a module's declarations.
struct Listing {
  // Takes time in proportion to the function, so make it off the UI thread.
  Listing(const ListedModule& listed, std::uint32_t function);

  // The row that holds `offset`, or else the last before it.
  int row_at(std::uint32_t offset) const;
  bool is_step(int row) const;

  std::shared_ptr<const ListedModule> module;
  std::uint32_t function;
  std::vector<wasm::ListingLine> lines;
  std::map<int, std::vector<int>> targets;  // The rows that a row may branch to, each once.
  std::map<int, std::uint32_t> callees;
  std::uint32_t greatest_depth = 0;
  // The row with the offending byte. The next one holds the message.
  std::optional<int> error_row;

 private:
  void list_declarations();
  void link_branches();
  void add_error(const wasm::ModuleError& error);
};

// Where the listing of an invalid module should open.
Site site_of_error(const ListedModule& invalid);

// The code view shows this many bytes of a row.
constexpr std::uint32_t kBytesPerRow = 5;

}  // namespace borescope::gui
