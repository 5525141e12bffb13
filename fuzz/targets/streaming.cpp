// V8's synchronous, asynchronous and streaming decoders against one another.

#include <fmt/format.h>

#include "core/wasm/decoder.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/target.h"
#include "fuzz/v8/engine.h"

namespace borescope::fuzz {
namespace {

// The input alone decides the cuts, so a saved file reproduces them. Some chunks are empty.
std::vector<engine::Chunk> cut(std::string_view bytes) {
  Random random(bytes);
  const std::size_t longest =
      random.pick<std::size_t>({1, 3, 16, bytes.size() / 2 + 1, bytes.size()});
  const std::uint32_t chunks_per_pump = random.pick({1, 4, 1000});
  std::vector<engine::Chunk> chunks;
  for (std::size_t left = bytes.size(); left > 0; left -= chunks.back().size) {
    chunks.push_back(
        {std::min<std::size_t>(left, random.below(longest + 1)), random.one_in(chunks_per_pump)});
  }
  return chunks;
}

std::string describe(std::span<const engine::Chunk> chunks) {
  std::string text;
  for (const engine::Chunk& chunk : chunks) {
    text += fmt::format(" {}{}", chunk.size, chunk.pumps ? "*" : "");
  }
  return text;
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  // Its coverage stands in for V8's, and so leads the search to new kinds of module.
  wasm::inspect_module(std::string(bytes));

  // Streaming goes first, before V8 has the module in its cache.
  const std::vector<engine::Chunk> chunks = cut(bytes);
  const engine::Verdict streamed = engine::compile_streaming(bytes, chunks);
  const engine::Verdict asynchronous = engine::compile_asynchronously(bytes);
  const engine::Verdict synchronous = engine::compile(bytes);
  const bool is_valid = engine::validate(bytes);
  if (streamed.kind == synchronous.kind && asynchronous.kind == synchronous.kind &&
      is_valid == (synchronous.kind == engine::Verdict::Kind::kValid)) {
    return tally(is_valid ? "all accept" : "all refuse");
  }
  fail({"V8's decoders disagree",
        fmt::format("validate:         {}\nnew Module:       {}\ncompile:          {}\n"
                    "compileStreaming: {}\nchunk sizes, with * where the loop was pumped:{}",
                    is_valid, synchronous.describe(), asynchronous.describe(), streamed.describe(),
                    describe(chunks)),
        synchronous.offset().or_else([&] { return streamed.offset(); })});
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate_module(data, size, most, seed,
                                        {.largest_budget = 60, .mutate_bytes = LLVMFuzzerMutate});
}
