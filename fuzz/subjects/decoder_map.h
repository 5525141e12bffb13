#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "fuzz/subjects/block_table.h"
#include "fuzz/subjects/process.h"

namespace borescope::fuzz {

// Where V8's validating decoder lies in a program or library, from its symbols.
struct DecoderMap {
  struct Function {
    std::string name;
    std::uint32_t first_block = 0;
    std::uint32_t block_count = 0;
  };

  // Searches the files that a process has loaded. Empty if none has those symbols.
  static std::optional<DecoderMap> of_process(pid_t pid);

  std::string file;
  std::vector<Function> functions;
  std::vector<std::uint64_t> blocks;
};

// A BlockTable that forked children share, and that a subject can open.
class SharedBlockTable {
 public:
  explicit SharedBlockTable(const DecoderMap& map);
  SharedBlockTable(const SharedBlockTable&) = delete;
  ~SharedBlockTable();

  const BlockTable* operator->() const { return table_; }
  const Descriptor& file() const { return file_; }

 private:
  Descriptor file_;
  BlockTable* table_;
};

}  // namespace borescope::fuzz
