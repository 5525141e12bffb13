// Steps the same functions here and in V8's debugger.

#include <gtest/gtest.h>

#include <sstream>

#include "tests/interp/modules.h"
#include "tests/support/support.h"

namespace borescope::interp {
namespace {

using Json = nlohmann::json;

// As inspector.mjs prints them.
Json texts_of(const Store& store, const std::vector<Value>& values) {
  Json texts = Json::array();
  for (const Value& value : values) {
    std::string text = to_text(store, value);
    if (value.type == wasm::kF64) text = std::to_string(value.bits);
    if (value.type == wasm::kF32) {
      text = std::to_string(
          Value::f64(std::bit_cast<float>(static_cast<std::uint32_t>(value.bits))).bits);
    }
    texts.push_back(to_string(value.type) + " " + text);
  }
  return texts;
}

Json state_of(const Store& store, const Thread& thread) {
  Json offsets = Json::array();
  for (std::uint32_t frame = 0; frame < thread.depth(); ++frame)
    offsets.push_back(thread.frame(frame).offset);
  return {{"offsets", offsets},
          {"locals", texts_of(store, thread.locals(0))},
          {"stack", texts_of(store, thread.stack(0))}};
}

// V8 also stops at some markers.
bool is_step_at(const wasm::Module& module, std::uint32_t offset) {
  const wasm::ByteRange rest{offset, static_cast<std::uint32_t>(module.bytes.size())};
  return is_step(wasm::InstructionReader(module, rest).next()->opcode);
}

void expect_agreement(const std::string& module, const std::string& function, int argument) {
  Loaded loaded(module);
  SingleCall host(loaded.function(function), {Value::i32(argument)});
  Thread thread(loaded.store, host);
  const testing::Scratch scratch;
  const testing::Outcome v8 =
      testing::run({"node", testing::source_path("tests/interp/inspector.mjs"),
                    scratch.write("module.wasm", loaded.module->bytes),
                    std::to_string(thread.frame(0).offset), function, std::to_string(argument)});
  ASSERT_EQ(v8.status, 0) << v8.err;

  std::istringstream lines(v8.out);
  for (std::string line; std::getline(lines, line);) {
    const Json theirs = Json::parse(line);
    if (!is_step_at(*loaded.module, theirs["offsets"][0])) continue;
    ASSERT_FALSE(thread.has_ended()) << "V8 goes on at " << line;
    ASSERT_EQ(state_of(loaded.store, thread).dump(), theirs.dump())
        << "before step " << thread.steps();
    thread.run(1);
  }
  EXPECT_EQ(thread.state(), State::kFinished) << "V8 ends after " << thread.steps() << " steps";
  EXPECT_GT(thread.steps(), 100U);
}

std::string mixed() {
  return testing::contents(testing::source_path("tests/interp/programs/mixed.wat"));
}

TEST(Inspector, AgreesOnRecursion) {
  expect_agreement(mixed(), "fib", 6);
}
TEST(Inspector, AgreesOnLoopsBranchesAndMemory) {
  expect_agreement(mixed(), "loops", 6);
}
TEST(Inspector, AgreesOnExceptionsAndTailCalls) {
  expect_agreement(mixed(), "exceptions", 8);
}

TEST(Inspector, AgreesOnWhatClangMakes) {
  const testing::Scratch scratch;
  const std::string path = scratch.path("sort.wasm");
  const testing::Outcome built =
      testing::run({"clang", "--target=wasm32", "-O2", "-nostdlib", "-Wl,--no-entry",
                    testing::source_path("tests/interp/programs/sort.c"), "-o", path});
  ASSERT_EQ(built.status, 0) << built.err;
  expect_agreement(testing::contents(path), "median", 7);
}

}  // namespace
}  // namespace borescope::interp
