#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/interp/thread.h"

namespace borescope::interp {

// A program of one call. Without `answer`, calling a host function traps with its name.
class SingleCall : public Host {
 public:
  using Answer = std::function<HostAction(Store&, const HostEvent&)>;
  SingleCall(Function& function, std::vector<Value> arguments, Answer answer = {});

  HostAction resume(Store& store, const HostEvent& event) override;
  std::any save() const override { return {}; }
  void restore(const std::any& /*saved*/) override {}

 private:
  Function& function_;
  std::vector<Value> arguments_;
  Answer answer_;
};

struct Outcome {
  State state = State::kFinished;  // Or trapped; or paused, at the step limit.
  std::vector<Value> results;
  std::optional<Trap> trap;
  std::uint64_t steps = 0;
  EngineDependence engine_dependence;
};

// Runs a SingleCall to its end.
Outcome invoke(Store& store, Function& function, std::vector<Value> arguments,
               std::uint64_t step_limit = Thread::kNoLimit, SingleCall::Answer answer = {});

}  // namespace borescope::interp
