#include "probes/node/node_host.h"

#include <ctime>

#include "probes/v8/promise_table.h"
#include "probes/v8/strings.h"

namespace borescope::probe {

Host::Author NodeHost::author_of(std::string_view script) const {
  if (script.starts_with("node:internal/modules/") || script == "node:vm") return Author::kLoader;
  if (script.starts_with("node:")) return Author::kRuntime;
  return script.find("node_modules/") == script.npos ? Author::kProgram : Author::kLibrary;
}

bool NodeHost::adds_listeners(std::string_view script, std::string_view function) const {
  const std::string_view method = function.substr(function.rfind('.') + 1);
  return script == "node:events" || method == "on" || method == "once";
}

bool NodeHost::describe(v8::Local<v8::Value> object, const Tracked& promise) {
  return call("describe", object, PromiseTable::ticket_of(promise));
}

void NodeHost::describe_connection(v8::Local<v8::Value> socket, const Tracked& promise) {
  call("describeConnection", socket, PromiseTable::ticket_of(promise));
}

void NodeHost::limit_counting(record::Nanoseconds time) {
  constexpr std::time_t kBudgetSeconds = 1;
  if (!counts_within_budget_ || time < next_budget_check_) return;
  next_budget_check_ = time + 100 * record::kMillisecond;
  timespec used = {};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  if (used.tv_sec >= kBudgetSeconds) call("stopCounting");
}

bool NodeHost::call(const char* method, v8::Local<v8::Value> object, double ticket) {
  if (agent_.IsEmpty()) return false;
  const v8::HandleScope handles(isolate_);
  const v8::Local<v8::Object> agent = agent_.Get(isolate_);
  const v8::Local<v8::Context> context = agent->GetCreationContextChecked();
  const v8::Context::Scope entered(context);
  const v8::Isolate::SuppressMicrotaskExecutionScope no_checkpoint(isolate_);
  const v8::TryCatch ignore_errors(isolate_);
  v8::Local<v8::Value> arguments[] = {object, v8::Number::New(isolate_, ticket)};
  v8::Local<v8::Value> function;
  v8::Local<v8::Value> answer;
  return agent->Get(context, v8_string(isolate_, method)).ToLocal(&function) &&
         function.As<v8::Function>()
             ->Call(context, agent, object.IsEmpty() ? 0 : 2, arguments)
             .ToLocal(&answer) &&
         answer->IsTrue();
}

}  // namespace borescope::probe
