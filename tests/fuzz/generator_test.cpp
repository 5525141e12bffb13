#include "core/wasm/decoder.h"
#include "core/wasm/instruction.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/support/harness.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

std::string generated(int seed) {
  Random random(seed);
  return generate_module(random, 1 + seed % 400);
}

TEST(Generator, MakesValidModulesWithEveryOpcode) {
  std::vector<bool> is_used(wasm::kOpcodeCount);
  for (int seed = 0; seed < 4000; ++seed) {
    const auto module = wasm::decode_module(generated(seed));
    ASSERT_TRUE(module) << "seed " << seed << ": " << module.error().describe();
    for (const wasm::Function& function : (*module)->functions) {
      wasm::InstructionReader reader(**module, function);
      while (const wasm::Instruction* next = reader.next()) {
        is_used[std::to_underlying(next->opcode)] = true;
      }
    }
  }
  for (std::size_t index = 0; index < wasm::kOpcodeCount; ++index) {
    EXPECT_TRUE(is_used[index]) << wasm::kOpcodeTable[index].text;
  }
}

TEST(Harness, IsValidAndCanDoWithoutImports) {
  int made = 0;
  for (int seed = 0; seed < 300; ++seed) {
    const auto original = wasm::decode_module(generated(seed)).value();
    for (const Imports imports : {Imports::kKeep, Imports::kDefine}) {
      const std::optional<Harness> harness = make_harness(*original, imports);
      if (!harness) continue;
      const auto module = wasm::decode_module(harness->bytes);
      ASSERT_TRUE(module) << "seed " << seed << ": " << module.error().describe();
      EXPECT_EQ((*module)->imports.size(),
                imports == Imports::kKeep ? original->imports.size() : 0);
      EXPECT_NE((*module)->find_export(harness->calls.at(0)), nullptr);
      ++made;
    }
  }
  EXPECT_GT(made, 550);
}

std::size_t insert_byte(std::uint8_t* data, std::size_t size, std::size_t /*most*/) {
  data[size] = 1;
  return size + 1;
}

std::string mutated(std::string bytes, unsigned seed, bool wants_valid) {
  const std::size_t size = bytes.size();
  bytes.resize(2 * size + 4096);
  bytes.resize(mutate_module(reinterpret_cast<std::uint8_t*>(bytes.data()), size, bytes.size(),
                             seed, {.wants_valid = wants_valid, .mutate_bytes = insert_byte}));
  return bytes;
}

TEST(Mutator, MostlyKeepsLengthsConsistent) {
  int consistent = 0;
  for (int seed = 0; seed < 500; ++seed) {
    const std::string original = generated(seed);
    const std::string bytes = mutated(original, seed, false);
    if (bytes != original && Sections(bytes).encode() == bytes) ++consistent;
  }
  EXPECT_GT(consistent, 420);
}

TEST(Mutator, CanKeepAModuleValid) {
  int changed = 0;
  for (int seed = 0; seed < 500; ++seed) {
    const std::string original = generated(seed);
    const std::string bytes = mutated(original, seed, true);
    EXPECT_TRUE(wasm::decode_module(bytes)) << seed;
    if (bytes != original) ++changed;
  }
  EXPECT_GT(changed, 420);
}

}  // namespace
}  // namespace borescope::fuzz
