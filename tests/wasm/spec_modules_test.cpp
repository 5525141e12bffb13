// The modules of the specification's test suite. tests/interp runs its other commands.

#include "core/wasm/function_validator.h"
#include "tests/support/support.h"
#include "tests/wasm/modules.h"

namespace borescope::wasm {
namespace {

struct SpecModule {
  std::string path;
  std::string command;
  std::string bytes;
};

std::vector<SpecModule> read_spec_modules(const std::string& folder) {
  std::vector<SpecModule> modules;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.path().extension() != ".json") continue;
    const auto script = nlohmann::json::parse(testing::contents(entry.path()));
    for (const auto& command : script["commands"]) {
      if (!command.contains("filename") || command.value("module_type", "") == "text") continue;
      const std::string path = entry.path().parent_path() / command["filename"].get<std::string>();
      modules.push_back({path, command["type"], testing::contents(path)});
    }
  }
  return modules;
}

class SpecModules : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!testing::corpus_path("wasm-spec")) GTEST_SKIP() << testing::kNoCorpora;
  }

  static const std::vector<SpecModule>& all() {
    static const auto modules = read_spec_modules(*testing::corpus_path("wasm-spec"));
    return modules;
  }

  static bool is_valid(const SpecModule& module) {
    return module.command != "assert_malformed" && module.command != "assert_invalid";
  }
};

// What a listing says of the functions, leaving out offsets.
std::string code_text(const Module& module) {
  const Module nameless;
  const Names names(nameless);
  const Disassembler disassembler(module, names);
  std::string text;
  for (std::uint32_t index = 0; index < module.functions.size(); ++index) {
    for (const ListingLine& line : disassembler.function(index)) {
      // WABT has a shorter encoding for some block types, and drops an empty else.
      const bool may_change = info(line.opcode).immediates == Immediates::kBlock ||
                              line.opcode == Opcode::kTryTable || line.opcode == Opcode::kElse;
      if (!may_change) text += line.text + '\n';
    }
  }
  return text;
}

bool uses_gc(const std::string& listing) {
  static constexpr std::array kWords = {"(struct", "(array", "(rec",  "(sub",  "anyref", "eqref",
                                        "i31",     "struct", "array", " any)", " eq)",   "none",
                                        "nullref", "nofunc", "noex",  "nullf", "nulle",  "(ref "};
  return std::ranges::any_of(kWords, [&](const char* word) { return listing.contains(word); });
}

TEST_F(SpecModules, GetTheSuitesVerdict) {
  std::map<std::string, int> counts;
  for (const SpecModule& module : all()) {
    ++counts[module.command];
    const std::optional<ModuleError> error = inspect_module(module.bytes).error;
    if (is_valid(module)) {
      EXPECT_FALSE(error) << module.path << ": " << error->describe();
    } else if (!error) {
      ADD_FAILURE() << module.path << " was accepted";
    } else {
      EXPECT_LE(error->offset, module.bytes.size()) << module.path;
      EXPECT_THAT(error->message, ::testing::HasSubstr("expected")) << module.path;
      if (module.command == "assert_invalid") {
        EXPECT_EQ(error->fault, Fault::kInvalid) << module.path << ": " << error->describe();
      }
    }
  }
  EXPECT_GT(counts["module"], 2000);
  EXPECT_GT(counts["assert_invalid"], 2000);
  EXPECT_GT(counts["assert_malformed"], 500);
}

TEST_F(SpecModules, GetTheSameVerdictWithoutTheFastPath) {
  for (const SpecModule& each : all()) {
    const auto [module, error] = inspect_module(each.bytes);
    if (error && !error->function) continue;
    FunctionValidator validator(*module);
    for (auto index = module->imported_function_count;
         index < module->functions.size() && !validator.error(); ++index) {
      validator.start(index);
      while (validator.read() != nullptr) validator.apply();
    }
    ASSERT_EQ(validator.error().has_value(), error.has_value()) << each.path;
    if (error) EXPECT_EQ(validator.error()->offset, error->offset) << each.path;
  }
}

TEST_F(SpecModules, AreListedAsTextThatWabtReadsBack) {
  int count = 0;
  for (const SpecModule& each : all()) {
    const std::string listing = listing_of(each.bytes);
    EXPECT_TRUE(listing.ends_with(" )\n")) << each.path;
    if (!is_valid(each) || uses_gc(listing)) continue;
    const Result<std::string> again = assemble(listing);
    if (!again) {
      ADD_FAILURE() << each.path << ": " << again.error().message;
      continue;
    }
    const auto [module, error] = inspect_module(*again);
    EXPECT_FALSE(error) << each.path << ": " << error->describe();
    EXPECT_EQ(code_text(*module), code_text(*inspect_module(each.bytes).module)) << each.path;
    ++count;
  }
  EXPECT_GT(count, 1500);
}

}  // namespace
}  // namespace borescope::wasm
