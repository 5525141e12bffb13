// The rewritten module against the original, both in our interpreter, after the host has written
// to their memories. They must do the same, and so must an original that is given only the writes
// that the rewritten one reported, as in a replay.

#include <fmt/format.h>

#include <algorithm>

#include "core/interp/invoke.h"
#include "core/recording/rewriter.h"
#include "core/wasm/decoder.h"
#include "fuzz/support/harness.h"
#include "fuzz/support/mutator.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

using interp::HostAction;
using interp::HostEvent;
using interp::Value;
using ModulePointer = std::shared_ptr<const wasm::Module>;

constexpr std::uint64_t kStepLimit = 10'000;
// Catching up with a whole memory takes many steps for one instruction of the original.
constexpr std::uint64_t kRewrittenStepLimit = 20'000'000;

struct Change {
  std::uint32_t memory = 0;
  std::uint64_t address = 0;
  std::string flipped_bits;
};

struct Observation {
  std::string behavior;
  std::vector<std::string> memories;
  bool is_cut_short = false;
};

void apply(const Change& change, interp::Memory& memory) {
  if (!memory.contents.contains(change.address, change.flipped_bits.size())) {
    fail({"a change lies outside the memory as the host left it"});
  }
  std::uint8_t* bytes = memory.contents.writable(change.address, change.flipped_bits.size());
  for (const char bits : change.flipped_bits) *bytes++ ^= static_cast<std::uint8_t>(bits);
}

// Where generated code looks most: runs and gaps at both ends of each memory.
std::vector<Change> host_writes(const wasm::Module& module) {
  constexpr std::size_t kSize = 600;
  std::string bits(kSize, '\0');
  for (std::size_t at = 0; at < kSize; ++at) {
    if (at % 75 < 20 || at % 97 == 0 || at == kSize - 1) bits[at] = static_cast<char>(at * 37 | 1);
  }
  std::vector<Change> changes;
  for (std::uint32_t memory = 0; memory < module.memories.size(); ++memory) {
    const std::uint64_t size = module.memories[memory].limits.minimum * wasm::kPageSize;
    if (size > 0) changes.insert(changes.end(), {{memory, 0, bits}, {memory, size - kSize, bits}});
  }
  return changes;
}

interp::Function& exported(const interp::Instance& instance, std::string_view name) {
  return *std::get<interp::Function*>(*instance.find_export(name));
}

Observation observe(interp::Store& store, const interp::Instance& instance, interp::Host& host,
                    std::uint64_t step_limit, std::span<interp::Memory* const> memories) {
  Observation seen;
  {
    interp::Thread thread(store, host);
    thread.run(step_limit);
    seen.is_cut_short = !thread.has_ended();
    for (const Value& result : thread.results())
      seen.behavior += fmt::format("{:#x} ", result.bits);
    if (const auto& trap = thread.trap()) {
      const std::int64_t function = trap->function ? std::int64_t{trap->function->index} : -1;
      seen.behavior = fmt::format("{} in function {};", without_numbers(trap->message), function);
    }
  }
  for (const Value& value : invoke(store, exported(instance, Harness::kState), {}).results) {
    seen.behavior += fmt::format(" {:#x}", value.bits);
  }
  for (const interp::Memory* memory : memories) {
    seen.memories.emplace_back(*memory->read(0, memory->contents.size()));
  }
  return seen;
}

std::optional<Observation> run_original(const ModulePointer& module, const std::string& name,
                                        const std::vector<Change>& changes) {
  interp::Store store;
  const auto instance = store.instantiate(module, {});
  if (!instance) return std::nullopt;
  for (const Change& change : changes) apply(change, *(*instance)->memories[change.memory]);
  interp::SingleCall call(exported(**instance, name), {});
  return observe(store, **instance, call, kStepLimit, (*instance)->memories);
}

// Plays the part of probes/wasm/js.
class Recorder : public interp::Host {
 public:
  Recorder(const ModulePointer& rewritten, const recording::Layout& layout) {
    std::vector<interp::External> imports;
    for (const wasm::Import& import : rewritten->imports) {
      imports.push_back(*store.add_stand_in(rewritten, import, 0));
    }
    const std::vector<std::uint32_t> type_ids = store.add_types(rewritten);
    for (std::uint32_t hook = 0; hook < layout.hook_count(); ++hook) {
      const auto* function =
          store.add_host_function(type_ids[layout.hook_type(hook)], hook, "hook");
      std::get<interp::Table*>(imports.back())->set(hook, function->reference());
    }
    const auto made = store.instantiate(rewritten, imports);
    if (!made) fail({"only the rewritten module fails to instantiate", made.error().message});
    instance = *made;
    control_ = instance->memories[layout.control()];
  }

  HostAction resume(interp::Store& /*store*/, const HostEvent& event) override {
    const bool is_starting = event.kind == HostEvent::Kind::kStart;
    *control_->contents.writable(recording::kHostIsRunningAddress, 1) = is_starting;
    if (is_starting) return HostAction::call(*entry, {});
    if (event.kind != HostEvent::Kind::kCalled) return HostAction::finish();
    if (event.function->host_id != recording::kChangesHook) {
      ++guard_calls;
      return HostAction::call(store.functions()[event.values[1].reference().payload()],
                              {event.values.begin() + 2, event.values.end()});
    }
    changes.push_back(
        {static_cast<std::uint32_t>(event.values[0].bits),
         static_cast<std::uint64_t>(std::bit_cast<double>(event.values[1].bits)),
         std::string(*control_->read(recording::kChangesAddress, event.values[2].bits))});
    return HostAction::give({});
  }
  std::any save() const override { return {}; }
  void restore(const std::any& /*saved*/) override {}

  interp::Store store;
  interp::Instance* instance = nullptr;
  interp::Function* entry = nullptr;
  std::vector<Change> changes;
  int guard_calls = 0;

 private:
  interp::Memory* control_ = nullptr;
};

void require_same(const Observation& expected, const Observation& found, const std::string& what) {
  if (expected.behavior != found.behavior) {
    fail({what + " behaves differently", expected.behavior + "\n" + found.behavior});
  }
  if (expected.memories != found.memories) fail({what + " leaves other bytes in memory"});
}

void compare(const ModulePointer& module, const ModulePointer& rewritten,
             const recording::Layout& layout, const std::string& name) {
  const std::vector<Change> writes = host_writes(*module);
  const std::optional<Observation> original = run_original(module, name, writes);
  if (!original || original->is_cut_short) return tally("not compared: did not run to its end");

  Recorder recorder(rewritten, layout);
  std::vector<interp::Memory*> memories;
  Observation shadowed{.behavior = original->behavior};
  for (std::uint32_t index = 0; index < module->memories.size(); ++index) {
    memories.push_back(recorder.instance->memories[layout.memory(index)]);
  }
  for (const Change& change : writes) apply(change, *memories[change.memory]);
  recorder.entry = &exported(*recorder.instance, name);
  const Observation recorded =
      observe(recorder.store, *recorder.instance, recorder, kRewrittenStepLimit, memories);
  if (recorded.is_cut_short) return tally("not compared: the rewritten module took too long");
  require_same(*original, recorded, "the rewritten module");
  if (recorder.guard_calls != 1) fail({"one call from the host is not one call of a guard"});

  for (std::uint32_t index = 0; index < memories.size(); ++index) {
    const interp::Memory& shadow = *recorder.instance->memories[layout.shadow(index)];
    const auto bytes = shadow.read(0, memories[index]->contents.size());
    if (!bytes) fail({"a shadow is smaller than its memory"});
    shadowed.memories.emplace_back(*bytes);
  }
  require_same(shadowed, *run_original(module, name, recorder.changes), "the replay");
  tally(recorder.changes.empty() ? "agreed" : "agreed, having read the host's writes");
}

void check(std::string_view bytes) {
  announce(bytes, "wasm disasm FILE");
  const auto given = wasm::decode_module(std::string(bytes));
  // A replay of a shared memory takes each change at its own access, which is not imitated here.
  const auto is_shared = [](const wasm::Memory& memory) { return memory.limits.is_shared; };
  if (!given || std::ranges::any_of((*given)->memories, is_shared)) return;
  const std::optional<Harness> harness = make_harness(**given, Imports::kDefine);
  if (!harness) return tally("not compared: too large");
  announce(harness->bytes, "wasm disasm FILE");
  const auto module = wasm::decode_module(harness->bytes);
  if (!module) return;
  const recording::Layout layout(**module);
  const auto rewritten = wasm::decode_module(recording::rewrite(**module, layout));
  if (!rewritten) return tally("not compared: over a limit, or a finding for the rewriter target");
  for (const std::string& name : harness->calls) {
    announce(harness->bytes, "step FILE --invoke " + name);
    compare(*module, *rewritten, layout, name);
  }
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return borescope::fuzz::mutate_module(
      data, size, most, seed,
      {.wants_valid = true, .largest_budget = 200, .mutate_bytes = LLVMFuzzerMutate});
}
