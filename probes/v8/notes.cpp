#include "probes/v8/notes.h"

#include <algorithm>

#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

constexpr record::Event kNote = record::Event::kNote;
constexpr std::size_t kWhatField = record::field(kNote, "what");
constexpr std::size_t kNameField = record::field(kNote, "name");
constexpr std::size_t kNoteStackField = record::field(kNote, "stack");
constexpr std::size_t kCountField = record::field(kNote, "count");
static_assert(record::choice(kNote, "what", "passed") == static_cast<int>(Note::What::kPassed));

constexpr std::size_t kMaxNotesPerPromise = 12;

bool repeat(record::Slot* slot, const Note& note) {
  if (!slot || (*slot)[kWhatField] != static_cast<std::uint64_t>(note.what) ||
      (*slot)[kNameField] != note.name || (*slot)[kNoteStackField] != note.stack) {
    return false;
  }
  slot->start = record::now();
  // For a timer the count is its delay.
  (*slot)[kCountField] =
      note.count + (note.what == Note::What::kTimerSet ? 0 : (*slot)[kCountField]);
  return true;
}

}  // namespace

Notes::Notes(v8::Isolate* isolate, std::uint64_t isolate_id, StackTable& stacks)
    : isolate_(isolate), isolate_id_(isolate_id), stacks_(stacks) {}

record::Slot* Notes::open(std::uint64_t promise, const Note& note) const {
  return record::open(kNote, record::now(),
                      {promise, isolate_id_, static_cast<std::uint64_t>(note.what), note.subject,
                       note.name, note.stack, note.other_stack, note.count});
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

void Notes::queued(const Stack& from) {
  if (!last_queued_) last_queued_ = open(0, {.what = Note::What::kQueued});
  (*last_queued_)[kNoteStackField] = from.id;
}

void Notes::settled(const Tracked& promise) {
  if (promise.stack->frames.empty() || promise.stack->frames[0]->script->runtime) return;
  Site* site = promise.stack->frames[0];
  if (!site->last_passed) {
    site->last_passed = open(0, {.what = Note::What::kPassed, .count = 0});
    passed_sites_.push_back(site);
  }
  site->last_passed->start = promise.slot->start;
  (*site->last_passed)[kNoteStackField] = promise.stack->id;
  ++(*site->last_passed)[kCountField];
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

  Note note{.what = Note::What::kRejected, .other_stack = promise.stack->id};
  const Stack* thrown_at = nullptr;
  if (reason->IsNativeError()) {
    note.name = record::intern(text_of(isolate_, reason.As<v8::Object>()->GetConstructorName()));
    thrown_at = stacks_.stack_at(v8::Exception::CreateMessage(isolate_, reason));
  }
  note.stack = thrown_at ? thrown_at->id : promise.stack->id;
  if (owner) {
    about(*owner, note);
  } else {
    about_isolate(note);
  }
}

void Notes::clear() {
  for (record::Slot*& slot : ring_) {
    if (slot) record::release(std::exchange(slot, nullptr));
  }
  for (Site* site : passed_sites_) record::release(std::exchange(site->last_passed, nullptr));
  passed_sites_.clear();
  if (last_queued_) record::release(std::exchange(last_queued_, nullptr));
}

}  // namespace borescope::probe
