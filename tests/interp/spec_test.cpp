// Runs the WebAssembly specification's tests, from $BORESCOPE_CORPORA/wasm-spec.

#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "core/interp/invoke.h"
#include "core/wasm/decoder.h"
#include "tests/support/support.h"

namespace borescope::interp {
namespace {

using Json = nlohmann::json;
using ModulePointer = std::shared_ptr<const wasm::Module>;

// The two forms of a function are separate code, so every command is run through both.
enum class Pace : std::uint8_t { kRunning, kStepping };

int lane_bits(const std::string& type) {
  return std::stoi(type.substr(1));
}

Value to_value(const Json& value) {
  const std::string type = value["type"];
  if (type == "v128") {
    const int bytes = lane_bits(value["lane_type"]) / 8;
    std::array<char, 16> vector{};
    for (std::size_t lane = 0; lane < value["value"].size(); ++lane) {
      const std::uint64_t bits = std::stoull(value["value"][lane].get<std::string>());
      std::memcpy(&vector[lane * bytes], &bits, bytes);
    }
    return Value::of(wasm::kV128, std::bit_cast<Slot>(vector));
  }
  const std::string text = value["value"];
  if (text == "null") return {wasm::kExternRef};
  if (type.ends_with("ref")) return Value::of(wasm::kExternRef, Reference::host(std::stoull(text)));
  return {wasm::kI64, std::stoull(text)};
}

bool number_matches(const std::string& type, const std::string& pattern, std::uint64_t bits) {
  if (!pattern.starts_with("nan:")) return bits == std::stoull(pattern);
  const std::uint64_t quiet_nan = type == "f32" ? 0x7fc00000 : 0x7ff8000000000000;
  const std::uint64_t magnitude = bits & (type == "f32" ? INT32_MAX : INT64_MAX);
  return (pattern == "nan:canonical" ? magnitude : magnitude & quiet_nan) == quiet_nan;
}

class Script {
 public:
  Script(std::filesystem::path folder, Pace pace) : folder_(std::move(folder)), pace_(pace) {
    auto& host = registered_["spectest"];
    const std::map<std::string, std::vector<wasm::ValueType>> prints = {
        {"print", {}},
        {"print_i32", {wasm::kI32}},
        {"print_i64", {wasm::kI64}},
        {"print_f32", {wasm::kF32}},
        {"print_f64", {wasm::kF64}},
        {"print_i32_f32", {wasm::kI32, wasm::kF32}},
        {"print_f64_f64", {wasm::kF64, wasm::kF64}}};
    for (const auto& [name, params] : prints) {
      host[name] = store_.add_host_function(store_.add_function_type(params, {}), 0, name);
    }
    for (const Value& value :
         {Value::i32(666), Value::i64(666), Value::f32(666.6F), Value::f64(666.6)}) {
      host["global_" + to_string(value.type)] = store_.add_global(value.type, false, value);
    }
    host["table"] = store_.add_table(wasm::kFuncRef, {10, 20});
    host["table64"] = store_.add_table(wasm::kFuncRef, {10, 20, true});
    host["memory"] = store_.add_memory({1, 2});
  }

  // Empty if it passes, or else what went wrong.
  std::string run(const Json& command) {
    const std::string type = command["type"];
    if (command.contains("action")) return check_action(type, command);
    if (type == "register") return register_instance(command);
    if (type == "module_instance") {
      return instantiate(definitions_.at(command.value("module", "")),
                         command.value("instance", ""));
    }
    auto module =
        wasm::decode_module(testing::contents(folder_ / command["filename"].get<std::string>()));
    if (type == "assert_malformed" || type == "assert_invalid")
      return module ? "it was accepted" : "";
    if (!module) return module.error().describe();
    if (type.starts_with("assert_")) {
      const std::string error = instantiate(*module, "failed");
      const std::string stage = type == "assert_unlinkable" ? "link: " : "trap: ";
      return error.starts_with(stage + command["text"].get<std::string>()) ? ""
                                                                           : "got '" + error + "'";
    }
    definitions_[""] = definitions_[command.value("name", "")] = *module;
    return type == "module" ? instantiate(*module, command.value("name", "")) : "";
  }

 private:
  std::string register_instance(const Json& command) {
    const Instance& instance = *instances_.at(command.value("name", ""));
    auto& exports = registered_[command["as"]];
    exports.clear();
    for (const wasm::Export& item : instance.module->exports) {
      exports[item.name] = instance.get(item.kind, item.index);
    }
    return "";
  }

  std::string instantiate(const ModulePointer& module, const std::string& name) {
    std::vector<External> imports;
    for (const wasm::Import& import : module->imports) {
      if (!registered_[import.module].contains(import.name)) return "link: unknown import";
      imports.push_back(registered_[import.module][import.name]);
    }
    const auto instance = store_.instantiate(module, imports);
    if (!instance)
      return (instance.error().is_trap ? "trap: " : "link: ") + instance.error().message;
    if (module->start) {
      const Outcome outcome = call(*(*instance)->functions[*module->start], {});
      if (outcome.trap) return "trap: " + outcome.trap->message;
    }
    instances_[""] = instances_[name] = *instance;
    return "";
  }

  Outcome call(Function& function, std::vector<Value> arguments) {
    const auto print = [](Store&, const HostEvent&) { return HostAction::give({}); };
    if (pace_ == Pace::kRunning) {
      return invoke(store_, function, std::move(arguments), Thread::kNoLimit, print);
    }
    constexpr int kMostSingleSteps = 2000;
    SingleCall host(function, std::move(arguments), print);
    Thread thread(store_, host);
    StepEffect effect;
    for (int step = 0; step < kMostSingleSteps && !thread.has_ended(); ++step) thread.step(effect);
    while (!thread.has_ended()) thread.run(97);
    return {thread.state(), thread.results(), thread.trap()};
  }

  Outcome perform(const Json& action) {
    const External item = instances_.at(action.value("module", ""))
                              ->find_export(action["field"].get<std::string>())
                              .value();
    if (action["type"] == "get") return {.results = {std::get<Global*>(item)->get()}};
    std::vector<Value> arguments;
    for (const Json& argument : action["args"]) arguments.push_back(to_value(argument));
    return call(*std::get<Function*>(item), std::move(arguments));
  }

  std::string check_action(const std::string& type, const Json& command) {
    const Outcome outcome = perform(command["action"]);
    const std::string trap = outcome.trap ? outcome.trap->message : "no trap";
    if (type == "assert_exception") return outcome.trap && outcome.trap->is_exception ? "" : trap;
    if (type == "assert_trap" || type == "assert_exhaustion") {
      // Some expect the element's index after the message, or only its first words.
      const std::string expected = command["text"];
      return trap.starts_with(expected) || expected.starts_with(trap + " ") ? "" : trap;
    }
    if (outcome.trap) return trap;
    if (type == "action") return "";
    const auto match = [&](const Json& pattern, const Value& value) {
      return matches(pattern, value);
    };
    const bool passes = command.contains("either")
                            ? std::ranges::any_of(command["either"],
                                                  [&](const Json& pattern) {
                                                    return match(pattern, outcome.results.at(0));
                                                  })
                            : std::ranges::equal(command["expected"], outcome.results, match);
    return passes ? "" : "wrong results";
  }

  bool matches(const Json& pattern, const Value& value) const {
    const std::string type = pattern["type"];
    if (type == "v128") {
      const auto vector = std::bit_cast<std::array<char, 16>>(value.slot());
      const int bytes = lane_bits(pattern["lane_type"]) / 8;
      for (std::size_t lane = 0; lane < pattern["value"].size(); ++lane) {
        std::uint64_t bits = 0;
        std::memcpy(&bits, &vector[lane * bytes], bytes);
        if (!number_matches(pattern["lane_type"], pattern["value"][lane], bits)) return false;
      }
      return value.type == wasm::kV128;
    }
    const std::string text = pattern["value"];
    if (!type.ends_with("ref"))
      return to_string(value.type) == type && number_matches(type, text, value.bits);
    if (!value.type.is_reference()) return false;
    if (text != "nonnull" && (type != "funcref" || text == "null"))
      return value.bits == to_value(pattern).bits;
    using enum wasm::HeapKind;
    static const std::map<std::string, wasm::HeapKind> kHeaps = {
        {"funcref", kFunc}, {"externref", kExtern}, {"eqref", kEq},
        {"i31ref", kI31},   {"structref", kStruct}, {"arrayref", kArray}};
    return store_.has_type(value.reference(), wasm::ValueType::reference(kHeaps.at(type), false));
  }

  std::filesystem::path folder_;
  Pace pace_;
  Store store_;
  std::map<std::string, std::map<std::string, External>> registered_;
  std::map<std::string, ModulePointer> definitions_;  // "" is the latest.
  std::map<std::string, const Instance*> instances_;
};

// Returns how many commands it ran.
int run_suite(const std::string& suite) {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator(suite)) {
    const std::string name = entry.path().filename();
    const Json file = Json::parse(testing::contents(entry.path() / (name + ".json")));
    Script running(entry.path(), Pace::kRunning);
    Script stepping(entry.path(), Pace::kStepping);
    for (const Json& command : file["commands"]) {
      if (command.value("module_type", "") == "text") continue;
      EXPECT_EQ(running.run(command), "") << name << ".wast:" << command["line"];
      EXPECT_EQ(stepping.run(command), "") << name << ".wast:" << command["line"] << ", stepping";
      ++count;
    }
  }
  return count;
}

TEST(Specification, EveryBinaryCommandPasses) {
  const std::optional<std::string> suites = testing::corpus_path("wasm-spec");
  if (!suites) GTEST_SKIP() << testing::kNoCorpora;
  EXPECT_EQ(run_suite(*suites + "/core"), 63'955);
  EXPECT_EQ(run_suite(*suites + "/legacy-exceptions"), 89);
  EXPECT_EQ(run_suite(*suites + "/threads"), 297);
}

}  // namespace
}  // namespace borescope::interp
