#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/trace/export/spool.h"

namespace borescope::trace {

// Names C++ frames from the symbol tables of the files that they were loaded from, or of files
// with the same name and build id in the folders that $BORESCOPE_SYMBOLS lists.
class NativeFrames {
 public:
  struct Symbol {
    std::uint64_t end;
    std::string name;
  };
  using Symbols = std::map<std::uint64_t, Symbol>;

  explicit NativeFrames(const Spool& spool);

  // Each line of `frames` is a file, an offset in hex and the nearest exported name, between tabs.
  // Each line of the result is "function (file+0xOFFSET)", which addr2line can take further.
  std::string name(std::string_view frames);

 private:
  std::string function_at(const std::string& path, std::uint64_t offset);

  std::map<std::string, std::string> build_ids_;
  std::map<std::string, Symbols> files_;
};

}  // namespace borescope::trace
