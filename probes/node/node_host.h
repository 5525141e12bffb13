#pragma once

#include "core/record/clock.h"
#include "probes/v8/host.h"

namespace borescope::probe {

// Node's names, and the way to the `Agent` that the scripts in js/ return.
class NodeHost final : public Host {
 public:
  explicit NodeHost(v8::Isolate* isolate) : isolate_(isolate) {}

  void adopt(v8::Local<v8::Object> agent) { agent_.Reset(isolate_, agent); }
  void count_within_budget(bool limited) { counts_within_budget_ = limited; }
  // Stops the counting of blocks once the thread has done much work. Call it on each loop turn.
  void limit_counting(record::Nanoseconds time);

  Author author_of(std::string_view script) const override;
  bool adds_listeners(std::string_view script, std::string_view function) const override;
  const heap::HostNames& names() const override { return names_; }
  bool describe(v8::Local<v8::Value> object, const Tracked& promise) override;
  void describe_connection(v8::Local<v8::Value> socket, const Tracked& promise) override;
  void add_to_picture() override { call("addToPicture"); }

 private:
  // Whether the agent's method returned true.
  bool call(const char* method, v8::Local<v8::Value> object = {}, double ticket = 0);

  v8::Isolate* isolate_;
  heap::NodeNames names_;
  v8::Global<v8::Object> agent_;
  bool counts_within_budget_ = false;
  record::Nanoseconds next_budget_check_ = 0;
};

}  // namespace borescope::probe
