#pragma once

// Tells a call that is stuck from one that merely has nothing to do.

#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {

enum class Idleness : std::uint8_t {
  kLostARace,
  kAwaitsTrouble,  // A signal, an abort or an error.
  kSuperseded,
  kUnreferenced,
  kAwaitsInput,
  kBetweenRounds,
  kNeverAwaited,
  kNotNeeded,  // The program's main line went on without it.
  kUnderWay,
};

struct ParkedCall {
  const Promise* promise;
  Idleness reason;
  std::string name;
};

class IdleJudge {
 public:
  // `main_line_waits`: a module, a test or a request of this isolate is blocked.
  IdleJudge(const State& state, const WaitGraph& graph, const Isolate& isolate,
            bool main_line_waits = false);

  // Nothing, for a call that is stuck.
  std::optional<Idleness> idleness_of(const Promise& call);

 private:
  struct Call;

  std::optional<Idleness> judge(const Call& call) const;
  std::optional<Idleness> judge_loop(const Call& call, const source::WaitShape& loop) const;
  bool is_superseded(const Call& call) const;
  bool has_returned_before(const Call& call) const;
  bool went_on_without(const Call& call) const;
  bool printed_without(const Call& call) const;
  bool other_work_finished(const Call& call) const;

  const State& state_;
  const WaitGraph& graph_;
  const Isolate& isolate_;
  bool main_line_waits_;
  std::map<std::tuple<const Stack*, const Stack*, Ending, bool, bool>, std::optional<Idleness>>
      known_;
};

Clue worded(const ParkedCall& call, const WaitGraph& graph);

}  // namespace borescope::diagnose
