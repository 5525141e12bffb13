#include "probes/v8/notes.h"

#include <algorithm>

#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

using record::NoteKind;

constexpr record::Event kNote = record::Event::kNote;
constexpr std::size_t kWhatField = record::field(kNote, "what");
constexpr std::size_t kNameField = record::field(kNote, "name");
constexpr std::size_t kNoteStackField = record::field(kNote, "stack");
constexpr std::size_t kCountField = record::field(kNote, "count");
constexpr std::size_t kNoteScopeField = record::field(kNote, "scope");

constexpr std::size_t kMaxNotesPerPromise = 12;

bool repeat(record::Slot* slot, const Note& note) {
  if (!slot || (*slot)[kWhatField] != record::word(note.what) || (*slot)[kNameField] != note.name ||
      (*slot)[kNoteStackField] != note.stack) {
    return false;
  }
  slot->start = record::now();
  (*slot)[kNoteScopeField] = note.scope;
  // For a timer the count is its delay.
  (*slot)[kCountField] = note.count + (note.what == NoteKind::kTimerSet ? 0 : (*slot)[kCountField]);
  return true;
}

}  // namespace

Notes::Notes(v8::Isolate* isolate, std::uint64_t isolate_id, StackTable& stacks)
    : isolate_(isolate), isolate_id_(isolate_id), stacks_(stacks) {}

record::Slot* Notes::open(std::uint64_t promise, const Note& note) const {
  return record::open(kNote, record::now(),
                      {promise, isolate_id_, record::word(note.what), note.subject, note.name,
                       note.stack, note.other_stack, note.count, note.scope});
}

void Notes::about(Tracked& promise, const Note& note) {
  for (record::Slot* slot : promise.notes) {
    if (repeat(slot, note)) return;
  }
  if (promise.notes.size() == kMaxNotesPerPromise) {
    record::release(promise.notes.back());
    promise.notes.pop_back();
  }
  promise.notes.push_back(open(promise.id, note));
}

void Notes::about_isolate(const Note& note) {
  for (record::Slot* slot : ring_) {
    if (repeat(slot, note)) return;
  }
  record::Slot*& slot = ring_[oldest_++ % ring_.size()];
  if (slot) record::release(slot);
  slot = open(0, note);
}

void Notes::latest(NoteKind what, const Stack& from) {
  record::Slot*& slot = latest_[record::word(what)];
  if (!slot) slot = open(0, {.what = what});
  slot->start = record::now();
  (*slot)[kNoteStackField] = from.id;
}

void Notes::settled(const Tracked& promise, record::Nanoseconds time) {
  Stack& stack = *promise.stack;
  if (!stack.has_program_frame || stack.frames[0]->script->is_runtime()) return;
  if (stack.settled++ == 0) settling_stacks_.push_back(&stack);
  stack.last_settled = time;
  stack.calls_async_function = promise.kind != Tracked::Kind::kMade;
}

void Notes::write_settled(std::vector<record::Slot*>& rows) {
  constexpr std::size_t kMaxStacks = 400;
  std::sort(settling_stacks_.begin(), settling_stacks_.end(),
            [](const Stack* left, const Stack* right) {
              return left->last_settled > right->last_settled;
            });
  for (std::size_t index = 0; index < std::min(settling_stacks_.size(), kMaxStacks); ++index) {
    const Stack& stack = *settling_stacks_[index];
    const NoteKind what = stack.calls_async_function ? NoteKind::kReturned : NoteKind::kPassed;
    rows.push_back(open(0, {.what = what, .stack = stack.id, .count = stack.settled}));
    rows.back()->start = stack.last_settled;
  }
}

void Notes::rejected(const Tracked& promise, v8::Local<v8::Value> reason) {
  Tracked* owner = promise.link >= Tracked::Link::kExecutor ? promise.owner.get() : nullptr;
  // One error passes through every promise of a chain.
  const int identity = reason->IsObject() ? reason.As<v8::Object>()->GetIdentityHash() : 0;
  if (identity != 0 && identity == std::exchange(last_reason_, identity) && !owner) return;
  // Finding where an error came from is slow, so a program that rejects all the time is sampled.
  constexpr record::Nanoseconds kCost = record::kMillisecond;
  const record::Nanoseconds time = record::now();
  rejection_budget_ = std::max(rejection_budget_, time - 100 * kCost);
  if (rejection_budget_ > time) return;
  rejection_budget_ += kCost;

  Note note{.what = NoteKind::kRejected, .other_stack = promise.stack->id, .scope = promise.scope};
  if (reason->IsNativeError())
    name_error(v8::Exception::CreateMessage(isolate_, reason), reason, note);
  if (note.stack == 0) note.stack = promise.stack->id;
  if (owner) {
    about(*owner, note);
  } else {
    about_isolate(note);
  }
}

void Notes::thrown(v8::Local<v8::Message> message, v8::Local<v8::Value> error,
                   std::uint64_t scope) {
  Note note{.what = NoteKind::kThrown, .scope = scope};
  name_error(message, error, note);
  about_isolate(note);
}

void Notes::name_error(v8::Local<v8::Message> message, v8::Local<v8::Value> error, Note& note) {
  if (error->IsNativeError()) {
    note.name = record::intern(text_of(isolate_, error.As<v8::Object>()->GetConstructorName()));
  }
  if (const Stack* made_at = stacks_.stack_at(message)) note.stack = made_at->id;
}

void Notes::clear() {
  const auto release = [](record::Slot*& slot) {
    if (slot) record::release(std::exchange(slot, nullptr));
  };
  std::for_each(ring_.begin(), ring_.end(), release);
  std::for_each(latest_.begin(), latest_.end(), release);
}

}  // namespace borescope::probe
