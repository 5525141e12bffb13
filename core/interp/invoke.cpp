#include "core/interp/invoke.h"

namespace borescope::interp {

SingleCall::SingleCall(Function& function, std::vector<Value> arguments, Answer answer)
    : function_(function), arguments_(std::move(arguments)), answer_(std::move(answer)) {}

HostAction SingleCall::resume(Store& store, const HostEvent& event) {
  if (event.kind == HostEvent::Kind::kStart) return HostAction::call(function_, arguments_);
  if (event.depth == 0) return HostAction::finish();
  if (answer_) return answer_(store, event);
  return HostAction::trap("called the import " + event.function->host_name);
}

Outcome invoke(Store& store, Function& function, std::vector<Value> arguments,
               std::uint64_t step_limit, SingleCall::Answer answer) {
  SingleCall host(function, std::move(arguments), std::move(answer));
  Thread thread(store, host);
  while (!thread.has_ended() && thread.steps() < step_limit)
    thread.run(step_limit - thread.steps());
  return {thread.has_ended() ? thread.state() : State::kPaused, thread.results(),
          thread.state() == State::kTrapped ? thread.trap() : std::nullopt, thread.steps(),
          thread.engine_dependence()};
}

}  // namespace borescope::interp
