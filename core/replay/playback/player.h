#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/interp/host.h"
#include "core/interp/other_threads.h"
#include "core/replay/playback/record_cursor.h"
#include "core/replay/playback/recorded_trace.h"

namespace borescope::replay {

struct PlayerOptions {
  // Whether to go on into a stretch of Wasm that the recording does not see the end of. It may have
  // none, and past the point where the process died nothing vouches for it.
  bool enters_unfinished = true;
  std::optional<std::uint64_t> stop_before_call;
  // It tells `note_failure` what caused the failed call whose record ends at this position.
  std::size_t failure_position = 0;
  std::function<void(const interp::Trap&)> note_failure;
};

// The host of a replay. It does what the recording says that JavaScript did, and fails as soon as
// the Wasm does anything else than it did then. It needs a store of its own.
class Player final : public interp::Host, interp::OtherThreads {
 public:
  struct Failure {
    PlaybackFault fault;
    std::uint64_t step = 0;
    // The innermost call in progress, or else the latest. Calls are counted from 0.
    std::optional<std::uint64_t> call;
  };

  // `modules` has the module of each of the recording's instances.
  Player(const Recording& recording, std::vector<std::shared_ptr<const wasm::Module>> modules,
         const PlayerOptions& options);

  interp::HostAction resume(interp::Store& store, const interp::HostEvent& event) override;
  std::any save() const override { return progress_; }
  void restore(const std::any& saved) override { progress_ = std::any_cast<Progress>(saved); }

  std::uint64_t calls() const { return progress_.calls; }
  std::uint64_t import_calls() const { return progress_.import_calls; }
  std::uint64_t checked_hashes() const { return progress_.checked_hashes; }
  // The latest time that the log has given, in its ticks. No later step ran before it.
  std::uint64_t time() const { return progress_.time; }
  const std::optional<Failure>& failure() const { return failure_; }

 private:
  static constexpr std::uint64_t kNever = UINT64_MAX;

  struct OpenCall {
    std::uint64_t number = 0;
    std::uint32_t import = 0;  // The address of the one that it called last.
  };
  struct Progress {
    std::size_t position = recording::LogReader::kFirstRecord;
    std::uint64_t host_values = 0;
    std::uint64_t calls = 0;
    std::uint64_t import_calls = 0;
    std::uint64_t checked_hashes = 0;
    std::vector<OpenCall> open_calls;
    std::uint64_t time = 0;
    std::size_t last_copies = 0;  // The position of the last kMemoryCopied that had any.
    // To shared memories: those since the last record of one, and the count of the next record.
    std::uint64_t accesses = 0;
    std::uint64_t due_access = kNever;
  };

  // player_threads.cpp
  News catch_up(interp::Store& store, bool wants_result) override;
  void make_room(interp::Store& store, interp::Memory& memory, std::uint64_t end) override;
  void share_memories(interp::Instance& instance);
  void find_due_access();
  void take_due_records(interp::Store& store, News& news);

  const recording::Record* next_record();
  void change_memories_ahead(interp::Store& store);
  void copy_memory(interp::Store& store, const recording::Record& record, std::size_t position);
  std::uint32_t bring_to_top(std::uint64_t call);
  interp::HostAction play(interp::Store& store, const interp::HostEvent& event);
  bool check(interp::Store& store, const interp::HostEvent& event);
  void check_exception(RecordCursor& record, interp::Reference exception);
  interp::HostAction enter(recording::Tag tag, RecordCursor& record,
                           const interp::HostEvent& event);
  interp::HostAction give_results(RecordCursor& record, const interp::Function& function);
  interp::Reference read_exception(RecordCursor& record, const interp::HostEvent& event);

  std::shared_ptr<const std::string> log_;
  std::size_t last_exit_;
  std::vector<std::shared_ptr<const wasm::Module>> modules_;
  PlayerOptions options_;
  recording::LogReader reader_;
  Progress progress_;
  std::optional<Failure> failure_;
  std::optional<PlaybackFault> fault_in_wasm_;  // Until the interpreter has stopped for it.
};

// By the name of their attachment. make_player decodes those that it needs and does not find.
using DecodedModules = std::map<std::string, std::shared_ptr<const wasm::Module>>;

Result<std::shared_ptr<const wasm::Module>> decode_once(const RecordedTrace& trace,
                                                        const std::string& name,
                                                        DecodedModules& decoded);
Result<std::unique_ptr<Player>> make_player(const RecordedTrace& trace, const Recording& recording,
                                            const PlayerOptions& options, DecodedModules& decoded);

}  // namespace borescope::replay
