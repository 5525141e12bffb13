#include "core/recording/call_slices.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/recording/host_log.h"
#include "core/wasm/names.h"

namespace borescope::recording {
namespace {

// A run ends at a gap as long as a long call, or once it is this many times as long.
constexpr std::uint64_t kRunLength = 5;

using Owner = std::pair<std::uint64_t, std::uint64_t>;

struct Calls {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t first = 0;
  Owner function;
  std::uint64_t count = 0;
  std::uint64_t busy = 0;
};

struct OpenCall {
  Calls own;
  Calls run;  // The latest of the short calls that it has led to.
  bool shows_others = false;
};

class Slicer {
 public:
  std::vector<CallSlice> run(LogReader reader) {
    std::uint64_t logged = 0;
    while (const Record* record = reader.next()) {
      logged += record->ticks * kNanosecondsPerTick;
      // Records with the same time keep their order.
      now_ = std::max(logged, now_ + 1);
      take(*record);
      reader.skip_imports();
    }
    if (logged == 0) return {};
    for (; open_.size() > 1; open_.pop_back()) {
      end_run();
      // Nothing says when a call ended if the recorder gave up in it.
      open_.back().own.end = now_;
      add(open_.back().own).is_unfinished = !has_stopped_;
    }
    end_run();
    return std::move(slices_);
  }

 private:
  void take(const Record& record) {
    const std::vector<Item>& items = record.items;
    const auto number = [&](std::size_t at) { return at < items.size() ? items[at].number : 0; };
    switch (record.tag) {
      case Tag::kInstance:
        return instances_.push_back(number(0));
      case Tag::kNamed:
        if (items.size() == 3)
          names_[{number(0), number(1)}] = wasm::demangle_itanium(items[2].bytes);
        return;
      case Tag::kCall:
        return begin(call_count_++, {number(0), number(1)});
      case Tag::kCallReturned:
      case Tag::kCallThrew:
      case Tag::kCallTrapped:
        return end(record.tag == Tag::kCallTrapped && ++trap_count_ <= kExactCalls);
      case Tag::kSuspended:
        if (open_.size() > 1) suspended_[number(0)] = open_.back().own.function;
        return end(false);
      case Tag::kResumed:
        if (const auto call = suspended_.extract(number(0))) begin(call.key(), call.mapped());
        return;
      case Tag::kStopped:
        has_stopped_ = true;
        return;
      default:
        return;
    }
  }

  void begin(std::uint64_t call, Owner function) {
    open_.push_back({.own = {.start = now_, .first = call, .function = function, .count = 1}});
  }

  void end(bool stands_out) {
    if (open_.size() == 1) return;
    const std::uint64_t doublings =
        std::clamp<std::uint64_t>(slices_.size() / kExactCalls, 1, 30) - 1;
    const std::uint64_t long_call = kLongCallNanoseconds << doublings;
    Calls call = open_.back().own;
    call.end = now_;
    call.busy = now_ - call.start;
    stands_out |=
        ++ended_count_ <= kExactCalls || call.busy >= long_call || open_.back().shows_others;
    if (stands_out) end_run();
    call.count += open_.back().run.count;
    open_.pop_back();

    Calls& run = open_.back().run;
    if (stands_out || call.start - run.end >= long_call ||
        now_ - run.start >= kRunLength * long_call) {
      end_run();
    }
    if (stands_out) {
      add(call);
    } else if (run.count == 0) {
      run = call;
    } else {
      run.end = now_;
      run.count += call.count;
      run.busy += call.busy;
    }
  }

  void end_run() {
    const Calls run = std::exchange(open_.back().run, {});
    if (run.count == 0) return;
    CallSlice& slice = add(run);
    if (run.count == 1) return;
    slice.folded_calls = run.count;
    slice.busy = run.busy;
  }

  CallSlice& add(const Calls& calls) {
    const auto [instance, index] = calls.function;
    const auto name = names_.find(calls.function);
    open_.back().shows_others = true;
    return slices_.emplace_back(
        calls.start, calls.end, instance < instances_.size() ? instances_[instance] : 0,
        calls.first, name != names_.end() ? name->second : "func[" + std::to_string(index) + "]");
  }

  std::uint64_t now_ = 0;
  std::uint64_t call_count_ = 0;
  std::uint64_t ended_count_ = 0;
  std::uint64_t trap_count_ = 0;
  bool has_stopped_ = false;
  std::vector<std::uint64_t> instances_;
  std::map<Owner, std::string> names_;
  std::vector<OpenCall> open_{1};  // The first stands for the host's top level.
  std::unordered_map<std::uint64_t, Owner> suspended_;
  std::vector<CallSlice> slices_;
};

}  // namespace

std::vector<CallSlice> slice_calls(std::string_view log) {
  const LogReader reader(log);
  return reader.check_header() ? std::vector<CallSlice>() : Slicer().run(reader);
}

}  // namespace borescope::recording
