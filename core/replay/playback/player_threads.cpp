// The player's part in a shared memory: what other threads did, at the access that met it.

#include "core/replay/playback/host_changes.h"
#include "core/replay/playback/player.h"

namespace borescope::replay {
namespace {

using recording::Record;
using recording::Tag;

bool has_access(std::optional<Tag> tag) {
  return tag == Tag::kRaced || tag == Tag::kSynchronized;
}

}  // namespace

void Player::share_memories(interp::Instance& instance) {
  for (interp::Memory* memory : instance.memories) {
    if (!memory->limits.is_shared) continue;
    memory->is_raced = true;
    memory->others = this;
  }
}

void Player::find_due_access() {
  while (reader_.peek() == Tag::kMemoryChanged && reader_.next() != nullptr) {
  }
  const std::size_t position = reader_.position();
  const Record* next = has_access(reader_.peek()) ? reader_.next() : nullptr;
  progress_.due_access = next != nullptr && !next->items.empty() ? next->items[0].number : kNever;
  reader_.seek(position);
}

void Player::take_due_records(interp::Store& store, News& news) {
  reader_.seek(progress_.position);
  while (progress_.accesses >= progress_.due_access) {
    const Record& next = *next_record();
    RecordCursor record(next, store, progress_.host_values);
    if (record.number() != std::exchange(progress_.accesses, 0)) {
      diverge("it uses shared memory more often than in the recording");
    }
    if (next.tag == Tag::kRaced) replay_change(Tag::kRaced, record);
    if (next.tag == Tag::kSynchronized && !record.at_end()) news.result = record.number() - 1;
    find_due_access();
  }
  progress_.position = reader_.position();
}

interp::OtherThreads::News Player::catch_up(interp::Store& store, bool wants_result) {
  if (++progress_.accesses < progress_.due_access && !wants_result) return {};
  News news;
  try {
    take_due_records(store, news);
    const bool is_past_end = progress_.position >= last_exit_;
    if (news.result.has_value() != wants_result && !(is_past_end && wants_result)) {
      diverge("it waits, notifies or asks for a size at another time than in the recording");
    }
    news.is_last = is_past_end && (!options_.enters_unfinished || (wants_result && !news.result));
  } catch (PlaybackFault& fault) {
    fault_in_wasm_ = std::move(fault);
    news.is_last = true;
  }
  return news;
}

// The access succeeded in the recording, unless the call is about to fail.
void Player::make_room(interp::Store& store, interp::Memory& memory, std::uint64_t end) {
  reader_.seek(progress_.position);
  try {
    while (const Record* next = reader_.peek() == Tag::kSharedSize ? reader_.next() : nullptr) {
      RecordCursor record(*next, store, progress_.host_values);
      if (&record.memory() == &memory)
        return grow_to_hold(memory, record.number() * wasm::kPageSize);
    }
  } catch (PlaybackFault& fault) {
    fault_in_wasm_ = std::move(fault);
    return;
  }
  // A memory that JavaScript cannot reach has no such record, and no other thread.
  if (reader_.peek() != Tag::kCallTrapped) grow_to_hold(memory, end);
}

}  // namespace borescope::replay
