// What fuzz.sh needs done in C++.

#include <fmt/format.h>

#include <fstream>

#include "core/wasm/encoder.h"
#include "core/wasm/module_limits.h"
#include "core/wasm/source/module_file.h"
#include "fuzz/generator/module_generator.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;

void print_word(std::string_view bytes) {
  std::string escaped;
  for (const unsigned char byte : bytes) escaped += fmt::format("\\x{:02x}", byte);
  fmt::println("\"{}\"", escaped);
}

// Every opcode and abstract type, the limits as integers, and the names of custom sections.
void print_dictionary() {
  for (std::size_t index = 0; index < kOpcodeCount; ++index) {
    print_word(Encoder().opcode(static_cast<Opcode>(index)).bytes());
  }
  for (auto heap = std::to_underlying(HeapKind::kExn); heap <= std::to_underlying(HeapKind::kNoExn);
       ++heap) {
    print_word(Encoder().type(ValueType::reference(static_cast<HeapKind>(heap), false)).bytes());
  }
  for (const std::uint64_t limit : {kMaxDefinitions, kMaxTables, kMaxParams, kMaxLocals, kMaxFields,
                                    std::uint32_t{kPageSize}, kUnlimited}) {
    print_word(Encoder().unsigned_integer(limit).bytes());
    print_word(Encoder().unsigned_integer(limit + 1).bytes());
  }
  for (const char* name : {"name", "sourceMappingURL", "external_debug_info", ".debug_line"}) {
    print_word(Encoder().sized(name).bytes());
  }
}

void write_generated(const std::string& folder, int count, int largest_budget) {
  for (int seed = 0; seed < count; ++seed) {
    Random random(seed);
    std::ofstream(fmt::format("{}/generated-{}", folder, seed), std::ios::binary)
        << generate_module(random, 1 + random.below(largest_budget));
  }
}

void write_noise(const std::string& folder, int count) {
  constexpr std::uint32_t kLongest = 1500;
  for (int seed = 0; seed < count; ++seed) {
    Random random(seed);
    std::ofstream file(fmt::format("{}/noise-{}", folder, seed), std::ios::binary);
    // Mostly small bytes, which make short texts and ids that meet.
    for (auto left = random.below(kLongest); left > 0; --left) {
      file.put(static_cast<char>(random.below(random.pick({4, 0x40, 0x80}))));
    }
  }
}

Result<> run(const std::vector<std::string>& words) {
  const auto is = [&](std::string_view name, std::size_t arguments) {
    return words.size() == arguments + 1 && words.front() == name;
  };
  if (is("dictionary", 0)) {
    print_dictionary();
  } else if (is("generate", 3)) {
    write_generated(words[1], std::stoi(words[2]), std::stoi(words[3]));
  } else if (is("noise", 2)) {
    write_noise(words[1], std::stoi(words[2]));
  } else if (is("assemble", 1)) {
    return read_module_file(words[1]).transform([](const auto& bytes) { fmt::print("{}", bytes); });
  } else {
    return failure(
        "usage: dictionary | generate FOLDER COUNT BUDGET | noise FOLDER COUNT | assemble FILE");
  }
  return {};
}

}  // namespace
}  // namespace borescope::fuzz

int main(int argc, char** argv) {
  const borescope::Result<> outcome = borescope::fuzz::run({argv + 1, argv + argc});
  if (!outcome) fmt::println(stderr, "fuzz_tool: {}", outcome.error().message);
  return outcome ? 0 : 2;
}
