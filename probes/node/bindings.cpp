#include "probes/node/node_probe.h"
#include "probes/v8/context_hooks.h"
#include "probes/v8/hidden_script.h"
#include "probes/v8/strings.h"
#include "probes/v8/tracing.h"

namespace borescope::probe {
namespace {

using Call = const v8::FunctionCallbackInfo<v8::Value>&;
using record::Event;

double number(Call call, int index) {
  return call[index]->IsNumber() ? call[index].As<v8::Number>()->Value() : 0;
}

std::uint64_t word(Call call, int index) {
  const double value = number(call, index);
  return value > 0 && value < 0x1p63 ? static_cast<std::uint64_t>(value) : 0;
}

template <typename Fact>
Fact fact(Call call, int index) {
  return static_cast<Fact>(word(call, index) % std::size(record::Names<Fact>::kAll));
}

void answer(Call call, std::uint64_t value) {
  call.GetReturnValue().Set(static_cast<double>(value));
}

// The scripts outlive the probe, and then get `undefined` from everything.
template <void (*function)(Call, NodeProbe&)>
void while_attached(Call call) {
  if (NodeProbe* node = NodeProbe::current(); node && record::active()) function(call, *node);
}

Tracked* ticketed(Call call, int index, NodeProbe& node) {
  return node.probe.promises->table.redeem(number(call, index));
}

void intern(Call call, NodeProbe&) {
  answer(call, record::intern(text_of(call.GetIsolate(), call[0])));
}

void now(Call call, NodeProbe&) {
  answer(call, record::now());
}

// Each of these hooks runs several times for a request.
void step_back(Call, NodeProbe& node) {
  node.probe.stop_watching_calls();
  if (!node.probe.state->platform_is_wrapped) return;
  stop_recording_drains();
  record::note_gap(record::Gap::kDrains);
}

void class_of(Call call, NodeProbe&) {
  if (call[0]->IsObject())
    call.GetReturnValue().Set(call[0].As<v8::Object>()->GetConstructorName());
}

void console(Call call, NodeProbe& node) {
  char text[record::kMaxTextBytes];
  if (!call[1]->IsString()) return;
#if V8_MAJOR_VERSION >= 14
  const std::size_t size =
      call[1].As<v8::String>()->WriteUtf8V2(call.GetIsolate(), text, sizeof text);
#else
  const auto size = static_cast<std::size_t>(call[1].As<v8::String>()->WriteUtf8(
      call.GetIsolate(), text, sizeof text, nullptr, v8::String::NO_NULL_TERMINATION));
#endif
  record::emit_now(Event::kConsoleMessage, {call[0]->IsTrue()}, {text, size});
  if (std::optional<PromiseTracker>& tracker = node.probe.promises) {
    tracker->notes.latest(record::NoteKind::kPrinted, *tracker->stacks.capture().stack);
  }
}

void error(Call call, NodeProbe& node) {
  v8::Isolate* isolate = call.GetIsolate();
  const v8::Local<v8::Message> message = v8::Exception::CreateMessage(isolate, call[1]);
  record::emit_now(Event::kScriptError, {call[0]->IsTrue()}, text_of(isolate, message->Get()));
  if (call[0]->IsTrue() || !node.probe.promises) return;
  node.probe.promises->notes.thrown(message, call[1], node.probe.promises->scope);
}

void finish(Call call, NodeProbe& node) {
  node.loop.end_turn();
  node.probe.finish(fact<record::IsolateEnding>(call, 0), static_cast<int>(word(call, 1) & 0xff),
                    /*can_run_script=*/true);
}

void observe(Call call, NodeProbe& node) {
  v8::Local<v8::Context> context;
  if (call[0]->IsObject() && call[0].As<v8::Object>()->GetCreationContext().ToLocal(&context)) {
    observe_context(node.probe, context);
  }
}

void note_microtasks(Call, NodeProbe& node) {
  node.probe.note_microtasks(node.probe.promises->stacks.capture().stack);
}

void stack(Call call, NodeProbe& node) {
  answer(call, node.probe.promises->stacks.capture().stack->id);
}

// A library often acts in a reaction, with the program's frames only on what led to that.
void origin(Call call, NodeProbe& node) {
  PromiseTracker& tracker = *node.probe.promises;
  const Stack* here = tracker.stacks.capture().stack;
  answer(call, here->id);
  if (here->has_program_frame) return;
  constexpr int kMaxWaiters = 16;
  const Tracked* waiter = tracker.running_reaction();
  for (int step = 0; waiter && step < kMaxWaiters; ++step, waiter = waiter->owner.get()) {
    if (waiter->stack->has_program_frame) return answer(call, waiter->stack->id);
  }
  if (call[0]->IsNumber()) answer(call, word(call, 0));
}

void setting_up(Call call, NodeProbe& node) {
  if (const Tracked* tracked = node.probe.promises->being_set_up()) {
    call.GetReturnValue().Set(PromiseTable::ticket_of(*tracked));
  }
}

void ticket_of(Call call, NodeProbe& node) {
  if (!call[0]->IsPromise()) return;
  node.probe.promises->check_resolved();
  if (const Tracked* tracked = node.probe.promises->table.find(call[0].As<v8::Promise>())) {
    call.GetReturnValue().Set(PromiseTable::ticket_of(*tracked));
  }
}

void awaited_by(Call call, NodeProbe& node) {
  const std::string library = text_of(call.GetIsolate(), call[0]);
  PromiseTracker& tracker = *node.probe.promises;
  tracker.check_resolved();
  const Tracked* newest = nullptr;
  tracker.table.for_each([&](const Tracked& wait) {
    const Tracked* awaited = wait.parent.get();
    if (awaited && awaited->scope == 0 && awaited->stack->has_program_frame &&
        (!newest || awaited->id > newest->id) && !wait.stack->frames.empty() &&
        wait.stack->frames[0]->script->name.find(library) != std::string::npos) {
      newest = awaited;
    }
  });
  if (newest) call.GetReturnValue().Set(PromiseTable::ticket_of(*newest));
}

void is_pending(Call call, NodeProbe& node) {
  node.probe.promises->check_resolved();
  call.GetReturnValue().Set(ticketed(call, 0, node) != nullptr);
}

void site_of(Call call, NodeProbe& node) {
  if (const Tracked* tracked = ticketed(call, 0, node)) answer(call, tracked->stack->frames[0]->id);
}

void maker_of(Call call, NodeProbe& node) {
  const Tracked* tracked = ticketed(call, 0, node);
  if (!tracked) return;
  const Site& site = *tracked->stack->frames[0];
  call.GetReturnValue().Set(v8_string(call.GetIsolate(), site.script->name + " " + site.name));
}

void caller(Call call, NodeProbe& node) {
  const Stack& stack = *node.probe.promises->stacks.capture().stack;
  call.GetReturnValue().Set(
      v8_string(call.GetIsolate(), stack.frames.empty() ? "" : stack.frames[0]->script->name));
}

void realm_of(Call call, NodeProbe&) {
  v8::Local<v8::Context> context;
  if (call[0]->IsObject() && call[0].As<v8::Object>()->GetCreationContext().ToLocal(&context)) {
    call.GetReturnValue().Set(context->Global());
  }
}

void note(Call call, NodeProbe& node) {
  PromiseTracker& tracker = *node.probe.promises;
  tracker.check_resolved();
  const TrackedRef about = ticketed(call, 0, node);
  if (!about.get() && number(call, 0) != 0) return;
  const Note event{fact<record::NoteKind>(call, 1),    word(call, 2), word(call, 3),
                   tracker.stacks.capture().stack->id, word(call, 4), word(call, 5)};
  if (about.get()) {
    tracker.notes.about(*about.get(), event);
  } else {
    tracker.notes.about_isolate(event);
  }
}

void stack_of(Call call, NodeProbe& node) {
  if (const Tracked* tracked = ticketed(call, 0, node)) answer(call, tracked->stack->id);
}

void object(Call call, NodeProbe& node) {
  const Tracked* held = ticketed(call, 0, node);
  node.probe.picture.push_back(
      record::open(Event::kObject, record::now(),
                   {held ? held->id : 0, node.probe.id(), word(call, 1), word(call, 2),
                    word(call, 3), word(call, 4), word(call, 5), word(call, 6), word(call, 7),
                    word(call, 8), word(call, 9), word(call, 10), word(call, 11)}));
}

void handle(Call call, NodeProbe& node) {
  node.probe.picture.push_back(
      record::open(Event::kHandle, record::now(),
                   {node.probe.id(), word(call, 0), word(call, 1), word(call, 2), word(call, 3),
                    word(call, 4), word(call, 5) * record::kMillisecond}));
}

void gap(Call call, NodeProbe&) {
  record::note_gap(fact<record::Gap>(call, 0), text_of(call.GetIsolate(), call[1]));
}

void counting(Call call, NodeProbe& node) {
  record::emit_now(Event::kCounting, {node.probe.id(), word(call, 0)});
  node.host.count_within_budget(call[1]->IsTrue());
}

void find_script(Call call, NodeProbe& node) {
  answer(call, node.probe.promises->stacks.find_script(static_cast<int>(word(call, 0))));
}

void add_script(Call call, NodeProbe& node) {
  const auto text = [&](int index) { return text_of(call.GetIsolate(), call[index]); };
  StackTable& stacks = node.probe.promises->stacks;
  answer(call, stacks.add_script(static_cast<int>(word(call, 0)), text(1), text(2), text(3)).id);
}

void counts(Call call, NodeProbe& node) {
  const std::uint64_t ranges = record::new_id();
  record::write_string(ranges, 0, text_of(call.GetIsolate(), call[1]));
  record::emit_now(Event::kCounts, {node.probe.id(), word(call, 0), ranges});
}

void begin_root(Call call, NodeProbe& node) {
  answer(call, node.roots.begin(fact<record::ScopeKind>(call, 0), word(call, 1),
                                text_of(call.GetIsolate(), call[2])));
}

void set_root_promise(Call call, NodeProbe& node) {
  if (Tracked* tracked = ticketed(call, 1, node)) node.roots.set_promise(word(call, 0), *tracked);
}

void feed_root(Call call, NodeProbe& node) {
  node.roots.feed(word(call, 0), fact<record::ScopeKind>(call, 1));
}

void end_root(Call call, NodeProbe& node) {
  node.roots.end(word(call, 0));
}

void abandon_root(Call call, NodeProbe& node) {
  node.roots.abandon(word(call, 0));
}

void give_up_root(Call call, NodeProbe& node) {
  node.roots.give_up(word(call, 0));
}

void enter_scope(Call call, NodeProbe& node) {
  answer(call, std::exchange(node.probe.promises->scope, word(call, 0)));
}

}  // namespace

v8::Local<v8::Object> make_bindings(v8::Local<v8::Context> context) {
  const std::pair<const char*, v8::FunctionCallback> functions[] = {
      {"intern", while_attached<intern>},
      {"now", while_attached<now>},
      {"classOf", while_attached<class_of>},
      {"console", while_attached<console>},
      {"error", while_attached<error>},
      {"finish", while_attached<finish>},
      {"observe", while_attached<observe>},
      {"noteMicrotasks", while_attached<note_microtasks>},
      {"stepBack", while_attached<step_back>},
      {"stack", while_attached<stack>},
      {"origin", while_attached<origin>},
      {"settingUp", while_attached<setting_up>},
      {"ticketOf", while_attached<ticket_of>},
      {"awaitedBy", while_attached<awaited_by>},
      {"isPending", while_attached<is_pending>},
      {"siteOf", while_attached<site_of>},
      {"makerOf", while_attached<maker_of>},
      {"caller", while_attached<caller>},
      {"realmOf", while_attached<realm_of>},
      {"note", while_attached<note>},
      {"stackOf", while_attached<stack_of>},
      {"object", while_attached<object>},
      {"handle", while_attached<handle>},
      {"gap", while_attached<gap>},
      {"counting", while_attached<counting>},
      {"findScript", while_attached<find_script>},
      {"addScript", while_attached<add_script>},
      {"counts", while_attached<counts>},
      {"beginRoot", while_attached<begin_root>},
      {"setRootPromise", while_attached<set_root_promise>},
      {"feedRoot", while_attached<feed_root>},
      {"endRoot", while_attached<end_root>},
      {"abandonRoot", while_attached<abandon_root>},
      {"giveUpRoot", while_attached<give_up_root>},
      {"enterScope", while_attached<enter_scope>}};
  const v8::Local<v8::Object> host = v8::Object::New(v8::Isolate::GetCurrent());
  for (const auto& [name, callback] : functions) add_function(context, host, name, callback);
  return host;
}

}  // namespace borescope::probe
