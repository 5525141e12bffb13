#pragma once

#include "core/wasm/byte_reader.h"

namespace borescope::dwarf {

// Reads `bytes` from `offset`. Past their end, the first read fails.
inline wasm::ByteReader cursor_at(std::string_view bytes, std::uint64_t offset = 0) {
  return {bytes,
          {static_cast<std::uint32_t>(std::min<std::uint64_t>(offset, bytes.size())),
           static_cast<std::uint32_t>(bytes.size())}};
}

}  // namespace borescope::dwarf
