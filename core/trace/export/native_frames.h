#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace borescope::trace {

// Names C++ frames from the symbol tables of the files that they were loaded from.
class NativeFrames {
 public:
  // Each line of `frames` is a file, an offset in hex and the nearest exported name, between tabs.
  // Each line of the result is "function (file+0xOFFSET)", which addr2line can take further.
  std::string name(std::string_view frames);

 private:
  struct Symbol {
    std::uint64_t end;
    std::string name;
  };
  using Symbols = std::map<std::uint64_t, Symbol>;

  static Symbols read_symbols(const std::string& path);
  std::string function_at(const std::string& path, std::uint64_t offset);

  std::map<std::string, Symbols> files_;
};

}  // namespace borescope::trace
