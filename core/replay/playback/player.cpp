#include "core/replay/playback/player.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/replay/playback/host_changes.h"
#include "core/replay/playback/trap_words.h"
#include "core/wasm/decoder.h"

namespace borescope::replay {
namespace {

using interp::HostAction;
using interp::HostEvent;
using interp::Reference;
using interp::Store;
using interp::Value;
using recording::Code;
using recording::ExceptionForm;
using recording::Record;
using recording::Tag;

// A replay's first two tags: WebAssembly.JSTag, and one that stands for any that no module has.
constexpr std::uint32_t kJsTagAddress = 0;
constexpr std::uint32_t kUnknownTagAddress = 1;

Reference make_exception(Store& store, std::uint32_t tag, std::span<const Value> values) {
  const std::optional<Reference> exception = store.add_exception(store.tags()[tag], values);
  if (!exception) diverge("the interpreter's heap is full");
  return *exception;
}

Reference make_javascript_exception(Store& store, Reference thrown) {
  const Value value = Value::of(wasm::kExternRef, thrown);
  return make_exception(store, kJsTagAddress, {&value, 1});
}

// V8 throws a TypeError in place of calling such an import, so the recorder never hears of it.
bool is_beyond_javascript(const Store& store, const interp::Function& function) {
  const auto is_beyond = [&](wasm::ValueType type) {
    return type.is_reference() ? store.types().top(type) == wasm::HeapKind::kExn
                               : type == wasm::kV128;
  };
  const wasm::DefinedType& type = store.type_of(function);
  return std::ranges::any_of(type.params, is_beyond) ||
         std::ranges::any_of(type.results, is_beyond);
}

Tag tag_for(HostEvent::Kind kind) {
  if (kind == HostEvent::Kind::kCalled) return Tag::kImport;
  if (kind == HostEvent::Kind::kReturned) return Tag::kCallReturned;
  return kind == HostEvent::Kind::kThrew ? Tag::kCallThrew : Tag::kCallTrapped;
}

std::string describe(Tag tag, std::string_view detail) {
  if (tag == Tag::kImport) return fmt::format("calls {}", detail);
  if (tag == Tag::kCallTrapped) return fmt::format("traps ({})", detail);
  if (tag != Tag::kCallReturned && tag != Tag::kCallThrew) reject("a record is out of place");
  return tag == Tag::kCallReturned ? "returns" : "throws";
}

bool enters_wasm(Tag tag) {
  return tag == Tag::kCall || (tag >= Tag::kImportReturned && tag <= Tag::kImportTrapped);
}

}  // namespace

Player::Player(const Recording& recording, std::vector<std::shared_ptr<const wasm::Module>> modules,
               const PlayerOptions& options)
    : log_(recording.log),
      last_exit_(recording.last_exit),
      modules_(std::move(modules)),
      options_(options),
      reader_(*log_) {}

Result<std::shared_ptr<const wasm::Module>> decode_once(const RecordedTrace& trace,
                                                        const std::string& name,
                                                        DecodedModules& decoded) {
  if (const auto known = decoded.find(name); known != decoded.end()) return known->second;
  const auto bytes = trace.modules.find(name);
  if (bytes == trace.modules.end()) {
    return failure(fmt::format("the trace lacks the attachment {}", name));
  }
  const auto module = wasm::decode_module(bytes->second);
  if (!module) return failure(name + ": " + module.error().describe());
  return decoded[name] = *module;
}

Result<std::unique_ptr<Player>> make_player(const RecordedTrace& trace, const Recording& recording,
                                            const PlayerOptions& options, DecodedModules& decoded) {
  std::vector<std::shared_ptr<const wasm::Module>> modules;
  for (const Recording::Instance& instance : recording.instances) {
    const auto module = decode_once(trace, instance.module, decoded);
    if (!module) return std::unexpected(module.error());
    modules.push_back(*module);
  }
  return std::make_unique<Player>(recording, std::move(modules), options);
}

HostAction Player::resume(Store& store, const HostEvent& event) {
  try {
    if (fault_in_wasm_) throw *std::exchange(fault_in_wasm_, std::nullopt);
    reader_.seek(progress_.position);
    HostAction action = play(store, event);
    progress_.position = reader_.position();
    return action;
  } catch (PlaybackFault& fault) {
    const bool is_damaged = fault.kind == PlaybackFault::Kind::kDamaged;
    if (is_damaged) fault.message += fmt::format(", before byte {}", reader_.position());
    failure_ = Failure{.fault = fault, .step = event.step};
    if (progress_.calls > 0) failure_->call = progress_.calls - 1;
    if (!progress_.open_calls.empty()) failure_->call = progress_.open_calls.back().number;
    return HostAction::fail(fmt::format(
        "the {}: {}", is_damaged ? "recording is damaged" : "replay has diverged", fault.message));
  }
}

const Record* Player::next_record() {
  const Record* record = reader_.next();
  if (record != nullptr) progress_.time += record->ticks;
  return record;
}

// Wasm has neither read nor written these bytes since now, so now is when they changed.
void Player::change_memories_ahead(Store& store) {
  std::optional<std::size_t> first_left;
  for (std::optional<Tag> tag; (tag = reader_.peek()) && is_within_wasm(*tag);) {
    if (tag != Tag::kMemoryChanged && !first_left) first_left = reader_.position();
    const Record* next = reader_.next();
    if (next == nullptr) break;
    RecordCursor change(*next, store, progress_.host_values);
    if (tag == Tag::kMemoryChanged) replay_change(*tag, change);
  }
  if (first_left) reader_.seek(*first_left);
  find_due_access();
}

void Player::copy_memory(Store& store, const Record& record, std::size_t position) {
  if (!record.items.empty()) progress_.last_copies = position;
  if (progress_.last_copies == 0) reject("copies are repeated that were never made");
  recording::LogReader earlier(*log_);
  earlier.seek(progress_.last_copies);
  RecordCursor copies(*earlier.next(), store, progress_.host_values);
  replay_change(Tag::kMemoryCopied, copies);
}

// Returns how many calls lay above it.
std::uint32_t Player::bring_to_top(std::uint64_t call) {
  auto newest_first = progress_.open_calls | std::views::reverse;
  const auto found = std::ranges::find(newest_first, call, &OpenCall::number);
  if (found == newest_first.end()) reject("a call is resumed that is not in progress");
  std::rotate(newest_first.begin(), found, found + 1);
  return found - newest_first.begin();
}

HostAction Player::play(Store& store, const HostEvent& event) {
  if (event.kind == HostEvent::Kind::kStart) {
    store.add_tag(store.add_function_type({wasm::kExternRef}, {}));
    store.add_tag(store.add_function_type({}, {}));
  } else if (event.kind == HostEvent::Kind::kCalled &&
             is_beyond_javascript(store, *event.function)) {
    return HostAction::raise(
        make_javascript_exception(store, Reference::host(progress_.host_values++)));
  } else if (!check(store, event)) {
    return HostAction::finish();
  }

  std::uint32_t buried_under = 0;
  for (std::size_t position = reader_.position(); const Record* next = next_record();
       position = reader_.position()) {
    const Tag tag = next->tag;
    if (buried_under != 0 && (tag < Tag::kImportReturned || tag > Tag::kImportTrapped) &&
        tag != Tag::kStopped) {
      reject("a call is resumed, and its import does not end");
    }
    RecordCursor record(*next, store, progress_.host_values);
    if (enters_wasm(tag)) {
      const bool is_unfinished = reader_.position() > last_exit_;
      if (tag == Tag::kCall && options_.stop_before_call == progress_.calls) break;
      if (is_unfinished && !options_.enters_unfinished) break;
      HostAction action = enter(tag, record, event);
      action.buried_under = buried_under;
      change_memories_ahead(store);
      return action;
    }
    if (tag == Tag::kInstance) {
      record.number();
      record.bytes();
      replay_instantiation(record, modules_[store.instances().size()], store.tags()[kJsTagAddress]);
      share_memories(store.instances()[store.instances().size() - 1]);
    } else if (tag == Tag::kResumed) {
      buried_under = bring_to_top(record.number());
    } else if (tag == Tag::kMemoryCopied) {
      copy_memory(store, *next, position);
    } else if (tag < Tag::kSkipped) {
      replay_change(tag, record);
      if (tag == Tag::kMemoryHash) ++progress_.checked_hashes;
    }
  }
  return HostAction::finish();
}

// False if the recording ends before it says what Wasm did.
bool Player::check(Store& store, const HostEvent& event) {
  const Record* next = next_record();
  while (next != nullptr && (next->tag == Tag::kSharedSize || next->tag == Tag::kMemoryChanged)) {
    next = next_record();
  }
  if (next == nullptr || next->tag == Tag::kStopped) return false;
  if (is_within_wasm(next->tag))
    diverge("it leaves Wasm, and the recording goes on in shared memory");
  RecordCursor record(*next, store, progress_.host_values);
  const interp::Function* import = next->tag == Tag::kImport ? &record.function() : nullptr;
  const std::string_view trap = next->tag == Tag::kCallTrapped ? record.bytes() : "";
  if (event.cause != nullptr && reader_.position() == options_.failure_position) {
    options_.note_failure(*event.cause);
  }
  if (trap == kV8StackOverflow && reader_.peek() == Tag::kStopped) return false;

  const Tag tag = tag_for(event.kind);
  const bool is_call = tag == Tag::kImport;
  if (tag != next->tag || (is_call && import != event.function) ||
      (tag == Tag::kCallTrapped && !is_same_trap(trap, event.message))) {
    diverge(fmt::format("it {}, and the recording {}",
                        describe(tag, is_call ? event.function->host_name : event.message),
                        describe(next->tag, import != nullptr ? import->host_name : trap)));
  }
  if (is_call) {
    record.expect(event.values, import->host_name + "'s argument");
    ++progress_.import_calls;
    progress_.open_calls.back().import = import->address;
    return true;
  }
  if (tag == Tag::kCallReturned) record.expect(event.values, "result");
  if (tag == Tag::kCallThrew) check_exception(record, event.exception);
  progress_.open_calls.pop_back();
  return true;
}

void Player::check_exception(RecordCursor& record, Reference exception) {
  const interp::Heap& heap = record.store().heap();
  const std::uint64_t form = record.number();
  if (form == std::to_underlying(ExceptionForm::kOpaque)) {
    return record.expect(Value::of(wasm::kExnRef, exception), "exception", 0);
  }
  const bool is_tagged = form == std::to_underlying(ExceptionForm::kTagged);
  if (heap.header(exception).length != (is_tagged ? record.tag().address : kJsTagAddress)) {
    diverge("it throws an exception with another tag than in the recording");
  }
  for (std::uint32_t index = 0; index < heap.field_count(exception); ++index) {
    record.expect(heap.get(exception, index), "the exception's value", index);
  }
}

HostAction Player::enter(Tag tag, RecordCursor& record, const HostEvent& event) {
  if (tag == Tag::kCall) {
    interp::Function& function = record.function();
    if (function.is_host()) reject("the host calls itself");
    progress_.open_calls.push_back({progress_.calls++});
    return HostAction::call(function, record.values(record.store().type_of(function).params));
  }
  if (event.depth == 0) reject("an import ends that was never called");
  if (tag == Tag::kImportReturned)
    return give_results(record, record.store().functions()[progress_.open_calls.back().import]);
  if (tag == Tag::kImportThrew) return HostAction::raise(read_exception(record, event));
  return HostAction::trap(std::string(record.bytes()));
}

// V8 checks the types of references after the recorder has seen them.
HostAction Player::give_results(RecordCursor& record, const interp::Function& function) {
  const std::vector<wasm::ValueType>& types = record.store().type_of(function).results;
  std::vector<Value> results;
  for (const wasm::ValueType type : types) {
    if (const std::optional<Value> result = record.try_value(type)) results.push_back(*result);
  }
  if (results.size() == types.size()) return HostAction::give(std::move(results));
  return HostAction::raise(make_javascript_exception(record.store(), record.anonymous()));
}

Reference Player::read_exception(RecordCursor& record, const HostEvent& event) {
  Store& store = record.store();
  const std::uint64_t form = record.number();
  if (form == std::to_underlying(ExceptionForm::kOpaque)) {
    if (!record.take(Code::kNew))
      return record.value(wasm::kExnRef.with_nullable(false)).reference();
    return store.kept(store.keep(make_exception(store, kUnknownTagAddress, {})));
  }
  const bool is_tagged = form == std::to_underlying(ExceptionForm::kTagged);
  const interp::Tag& tag = is_tagged ? record.tag() : store.tags()[kJsTagAddress];
  const std::vector<Value> values = record.values(store.types().definition(tag.type_id).params);

  // If JavaScript only let an exception through, the debugger should show where that began.
  const interp::Heap& heap = store.heap();
  bool is_passed_on =
      event.kind == HostEvent::Kind::kThrew && heap.header(event.exception).length == tag.address;
  for (std::uint32_t index = 0; is_passed_on && index < values.size(); ++index) {
    is_passed_on = heap.get(event.exception, index).bits == values[index].bits;
  }
  return is_passed_on ? event.exception : make_exception(store, tag.address, values);
}

}  // namespace borescope::replay
