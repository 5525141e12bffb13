#include "core/record/recorder.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <string>

#include "core/record/modules.h"
#include "core/record/spool_file.h"

namespace borescope::record {
namespace {

constexpr std::uint64_t kIdsPerReservation = 1024;

// What one thread writes to. It outlives its thread and passes to a later one, blocks and all, so a
// program that starts many short threads uses no more than one that keeps a few.
struct Writer {
  Block* timeline = nullptr;
  Block* kept = nullptr;
  Slot* free_slots = nullptr;
  std::atomic<Slot*> returned_slots = nullptr;  // Freed by other threads.
  std::uint64_t next_id = 0;
  std::uint64_t last_id = 0;
  std::uint32_t tid = 0;
  Writer* next_idle = nullptr;
};

class KeepErrno {
 public:
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

constinit SpoolFile spool;
constinit std::atomic<bool> recording = false;
constinit std::mutex state_mutex;
constinit Writer* idle_writers = nullptr;
constinit Log log_function = nullptr;
constinit pthread_key_t thread_exit_key = {};
constinit thread_local Writer* this_writer = nullptr;

void stop(int reason) {
  if (!recording.exchange(false)) return;
  spool.header().stop_errno = static_cast<std::uint32_t>(reason);
  // A daemon may outlive the run, which takes its spool with it.
  if (reason == ENOENT) return;
  log(std::string("recording stopped, and the program goes on: cannot extend ") + spool.path() +
      ": " + std::strerror(reason));
}

Block* claim_block(BlockUse use) {
  const KeepErrno keep;
  Block* block = spool.claim_block(use);
  if (!block) stop(errno);
  return block;
}

void retire_writer(void* writer) {
  if (!active()) return;
  const std::lock_guard lock(state_mutex);
  static_cast<Writer*>(writer)->next_idle = idle_writers;
  idle_writers = static_cast<Writer*>(writer);
  this_writer = nullptr;
}

[[gnu::noinline]] Writer& adopt_writer() {
  const KeepErrno keep;
  {
    const std::lock_guard lock(state_mutex);
    this_writer = idle_writers ? idle_writers : new Writer;
    idle_writers = this_writer->next_idle;
  }
  this_writer->tid = thread_id();
  pthread_setspecific(thread_exit_key, this_writer);
  char name[17] = {};
  prctl(PR_GET_NAME, name);
  emit_now(Event::kThread, {intern(name)});
  return *this_writer;
}

Writer& writer() {
  Writer* current = this_writer;
  return current ? *current : adopt_writer();
}

template <typename To, typename From>
To same_bits(From value) {
  To result;
  std::memcpy(&result, &value, sizeof result);
  return result;
}

RecordTag make_tag(Event event, std::size_t field_count, std::size_t text_bytes,
                   std::uint32_t tid) {
  return {static_cast<std::uint8_t>(event), field_count & 0xf, text_bytes & 0xfffff, tid};
}

[[gnu::noinline]] bool replace_block(Block*& block, BlockUse use) {
  if (block && use == BlockUse::kTimeline) spool.seal(*block);
  block = claim_block(use);
  return block != nullptr;
}

// Returns where the record's text is. Without `text`, that is left zero.
char* append(Writer& to, RecordTag tag, Nanoseconds start, Nanoseconds end,
             const std::uint64_t* fields, const char* text) {
  const bool kept = kEventTable[tag.event].shape == 'T';
  Block*& block = kept ? to.kept : to.timeline;
  const std::size_t words = record_words(tag);
  if ((!block || block->used_words.load(std::memory_order_relaxed) + words >
                     sizeof block->words / sizeof block->words[0]) &&
      !replace_block(block, kept ? BlockUse::kKept : BlockUse::kTimeline)) {
    return nullptr;
  }
  const std::uint32_t used = block->used_words.load(std::memory_order_relaxed);
  std::uint64_t* record = block->words + used;
  record[0] = same_bits<std::uint64_t>(tag);
  record[1] = start;
  record[2] = end;
  std::uint64_t* next = record + kRecordHeadWords;
#pragma GCC unroll 1
  for (std::size_t index = 0; index < tag.field_count; ++index) *next++ = fields[index];
  if (tag.text_bytes != 0 && text) std::memcpy(next, text, tag.text_bytes);
  if (tag.text_bytes != 0 && !text) std::memset(next, 0, tag.text_bytes);
  ++block->record_count;
  block->used_words.store(used + static_cast<std::uint32_t>(words), std::memory_order_release);
  return reinterpret_cast<char*>(next);
}

// A free slot keeps the next free one in its start time.
void set_next_free(Slot* slot, Slot* next) {
  slot->start = reinterpret_cast<std::uintptr_t>(next);
}

Slot* next_free(const Slot* slot) {
  return reinterpret_cast<Slot*>(static_cast<std::uintptr_t>(slot->start));
}

[[gnu::noinline]] bool refill_slots(Writer& owner) {
  owner.free_slots = owner.returned_slots.exchange(nullptr, std::memory_order_acquire);
  if (owner.free_slots) return true;
  Block* block = claim_block(BlockUse::kSlots);
  if (!block) return false;
  Slot* slots = reinterpret_cast<Slot*>(block->words);
  for (std::size_t index = kSlotsPerBlock; index-- > 0;) {
    slots[index].owner = reinterpret_cast<std::uintptr_t>(&owner);
    set_next_free(&slots[index], owner.free_slots);
    owner.free_slots = &slots[index];
  }
  return true;
}

// How many fields an event has, without its trailing text.
constexpr std::size_t word_fields(const EventInfo& event) {
  if (event.fields.empty()) return 0;
  const bool ends_in_bytes = event.fields.ends_with(":text") || event.fields.ends_with(":list");
  return std::count(event.fields.begin(), event.fields.end(), ' ') + (ends_in_bytes ? 0 : 1);
}

struct FieldCounts {
  std::uint8_t of[std::size(kEventTable)] = {};
  constexpr FieldCounts() {
    for (std::size_t event = 0; event < std::size(kEventTable); ++event) {
      of[event] = static_cast<std::uint8_t>(word_fields(kEventTable[event]));
    }
  }
};
constexpr FieldCounts kFieldCounts;
static_assert(*std::max_element(std::begin(kFieldCounts.of), std::end(kFieldCounts.of)) <=
              Slot::kFields);

// The program's name and its first argument, which for an interpreter is the script.
std::string process_name() {
  char line[512] = {};
  const int descriptor = ::open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  const ssize_t length = read(descriptor, line, sizeof line - 2);
  ::close(descriptor);
  const auto base_name = [](std::string_view path) { return path.substr(path.rfind('/') + 1); };
  std::string name(base_name(line));
  const char* argument = line + std::strlen(line) + 1;
  if (argument < line + length && *argument != '-') name.append(" ").append(base_name(argument));
  return name;
}

const char* spool_to_join() {
  const char* path = std::getenv(kSpoolVariable);
  return path && *path ? path : nullptr;
}

bool open_spool(const Start& options) {
  const char* joined = spool_to_join();
  if (joined) {
    if (spool.join(joined, std::getenv(kSpoolLinkVariable))) return true;
    if (errno == ENOENT) return false;
  } else if (spool.create(options.own_spool, options.settings)) {
    return true;
  }
  const char* reason = errno == EPROTO ? "another version made it" : std::strerror(errno);
  log(std::string("not recording: cannot use ") + (joined ? joined : options.own_spool) + ": " +
      reason);
  return false;
}

}  // namespace

bool start(const Start& options) {
  const KeepErrno keep;
  {
    const std::lock_guard lock(state_mutex);
    static bool tried = false;
    if (tried || (!options.own_spool && !spool_to_join())) return active();
    tried = true;
    log_function = options.log;
    if (!open_spool(options) || pthread_key_create(&thread_exit_key, retire_writer) != 0) {
      return false;
    }
    pthread_atfork(nullptr, nullptr, [] {
      recording = false;
      spool.replace_with_private_memory();
    });
    recording = true;
  }
  emit_now(Event::kProcess, {intern(process_name()), intern(options.engine)});
  note_loaded_modules();
  std::atexit([] { emit_now(Event::kProcessExit, {}); });
  return active();
}

bool active() {
  return recording.load(std::memory_order_acquire);
}

SpoolHeader& shared_header() {
  return spool.header();
}

void log(std::string_view message) {
  const KeepErrno keep;
  const std::string text(message);
  if (log_function) {
    log_function(text.c_str());
  } else {
    std::fprintf(stderr, "borescope: %s\n", text.c_str());
  }
}

std::uint64_t new_id() {
  if (!active()) return 1;
  Writer& own = writer();
  if (own.next_id == own.last_id) {
    own.next_id = spool.header().next_id.fetch_add(kIdsPerReservation);
    own.last_id = own.next_id + kIdsPerReservation;
  }
  return own.next_id++;
}

std::uint32_t thread_id() {
  return static_cast<std::uint32_t>(syscall(SYS_gettid));
}

void emit(Event event, Nanoseconds start, Nanoseconds end, Fields fields, std::string_view text) {
  if (!active()) return;
  Writer& own = writer();
  append(own, make_tag(event, fields.size(), std::min(text.size(), kMaxTextBytes), own.tid), start,
         end, fields.begin(), text.data());
}

char* reserve_string(std::uint64_t id, std::uint64_t offset, std::size_t size) {
  if (!active() || size > kMaxTextBytes) return nullptr;
  Writer& own = writer();
  const std::uint64_t fields[] = {id, offset};
  return append(own, make_tag(Event::kChunk, std::size(fields), size, own.tid), 0, 0, fields,
                nullptr);
}

Slot* open(Event event, Nanoseconds start, Fields fields, std::string_view text) {
  // Stands in once recording has stopped. It has no owner, and nobody reads it.
  static constinit Slot nowhere = {};
  if (!active()) return &nowhere;
  Writer& own = writer();
  if (!own.free_slots && !refill_slots(own)) return &nowhere;
  Slot* slot = own.free_slots;
  own.free_slots = next_free(slot);

  const std::size_t field_count = kFieldCounts.of[static_cast<std::size_t>(event)];
  const std::size_t text_bytes = std::min(text.size(), (Slot::kFields - field_count) * 8);
  slot->start = start;
  std::memset(slot->fields, 0, sizeof slot->fields);
  std::copy(fields.begin(), fields.end(), slot->fields);
  if (text_bytes != 0) std::memcpy(slot->fields + field_count, text.data(), text_bytes);
  slot->tag.store(same_bits<std::uint64_t>(make_tag(event, field_count, text_bytes, own.tid)),
                  std::memory_order_release);
  return slot;
}

void release(Slot* slot) {
  if (!active() || slot->owner == 0) return;
  auto* owner = reinterpret_cast<Writer*>(static_cast<std::uintptr_t>(slot->owner));
  slot->tag.store(0, std::memory_order_release);
  if (owner == this_writer) {
    set_next_free(slot, owner->free_slots);
    owner->free_slots = slot;
    return;
  }
  Slot* head = owner->returned_slots.load(std::memory_order_relaxed);
  do {
    set_next_free(slot, head);
  } while (!owner->returned_slots.compare_exchange_weak(head, slot, std::memory_order_release));
}

void close(Slot* slot, Nanoseconds end, std::string_view text) {
  if (!active() || slot->owner == 0) return;
  auto tag = same_bits<RecordTag>(slot->tag.load(std::memory_order_relaxed));
  tag.text_bytes = std::min(text.size(), kMaxTextBytes) & 0xfffff;
  append(writer(), tag, slot->start, end, slot->fields, text.data());
  release(slot);
}

}  // namespace borescope::record
