#include "core/wasm/dwarf/reused_locals.h"

#include <algorithm>
#include <set>

#include "core/wasm/instruction.h"

namespace borescope::dwarf {

using wasm::ByteRange;
using wasm::Opcode;

const ReusedLocals::Code& ReusedLocals::code_of(std::uint32_t function) {
  const auto [known, is_new] = code_.try_emplace(function);
  Code& code = known->second;
  if (!is_new) return code;
  std::vector<std::optional<std::size_t>> open;  // For each block, which loop it is.
  wasm::InstructionReader reader(module_, module_.functions[function]);
  while (const wasm::Instruction* next = reader.next()) {
    const wasm::Immediates immediates = info(next->opcode).immediates;
    if (next->opcode == Opcode::kLocalSet || next->opcode == Opcode::kLocalTee) {
      code.writes[next->index].push_back(next->offset);
    } else if (next->opcode == Opcode::kLoop) {
      open.emplace_back(code.loops.size());
      code.loops.push_back({reader.offset(), reader.offset()});
    } else if (immediates == wasm::Immediates::kBlock ||
               immediates == wasm::Immediates::kTryTable) {
      open.emplace_back();
    } else if ((next->opcode == Opcode::kEnd || next->opcode == Opcode::kDelegate) &&
               !open.empty()) {
      if (open.back()) code.loops[*open.back()].end = next->offset;
      open.pop_back();
    }
  }
  return code;
}

std::vector<ByteRange> ReusedLocals::doubts(std::uint64_t local, ByteRange range) {
  const std::optional<std::uint32_t> function = module_.function_at(range.begin);
  if (!function) return {};
  const Code& code = code_of(*function);
  const auto writes = code.writes.find(local);
  if (writes == code.writes.end()) return {};
  const auto first_write = [&](std::uint32_t from) {
    const auto found = std::ranges::lower_bound(writes->second, from);
    return found != writes->second.end() ? *found : UINT32_MAX;
  };

  std::vector<ByteRange> doubted;
  std::uint32_t from = range.begin;
  auto loop = std::ranges::lower_bound(code.loops, from, {}, &ByteRange::begin);
  // A location that begins with a loop is of a variable that the loop itself carries. It is right
  // again at the top, and after the loop.
  if (loop != code.loops.end() && loop->begin == from) {
    if (const std::uint32_t write = first_write(from); write < loop->end) {
      doubted.push_back({write + 1, loop->end});
    }
    for (from = loop++->end; loop != code.loops.end() && loop->begin < from; ++loop) {
      if (first_write(loop->begin) < loop->end) doubted.push_back(*loop);
    }
  }
  const std::uint32_t write = first_write(from);
  if (write == UINT32_MAX) return doubted;
  // A write in a loop also comes before the top of the next round.
  while (loop != code.loops.end() && loop->begin <= write && loop->end < write) ++loop;
  const bool is_in_loop = loop != code.loops.end() && loop->begin <= write;
  doubted.push_back({is_in_loop ? loop->begin : write + 1, range.end});
  return doubted;
}

ReusedLocals::Locations ReusedLocals::without_doubts(const Locations& locations,
                                                     const Block& block) {
  Locations trusted;
  for (auto [range, location] : locations) {
    if (range.begin == 0) range.begin = std::ranges::min(block.ranges, {}, &ByteRange::begin).begin;
    std::vector<std::pair<std::size_t, ByteRange>> doubted;  // By the index of the operation.
    std::set<std::uint32_t> cuts = {range.end};
    for (std::size_t index = 0; index < location.size(); ++index) {
      if (location[index].code != Operation::Code::kLocal) continue;
      for (const ByteRange each : doubts(location[index].operand, range)) {
        doubted.emplace_back(index, each);
        cuts.insert({std::min(each.begin, range.end), std::min(each.end, range.end)});
      }
    }
    for (const std::uint32_t cut : cuts) {
      Location& part = trusted.emplace_back(ByteRange{range.begin, cut}, location).second;
      for (const auto& [index, each] : doubted) {
        if (each.contains(range.begin)) part[index] = {};
      }
      range.begin = cut;
    }
  }
  return trusted;
}

}  // namespace borescope::dwarf
