#include "probes/shell/host.h"

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "borescope/probe.h"
#include "core/base/file.h"

namespace borescope::shell {
namespace {

constexpr std::uint64_t kMaxFileBytes = 500 << 20;  // Just under V8's longest string.

v8::Local<v8::String> string_of(v8::Isolate* isolate, std::string_view text) {
  return v8::String::NewFromUtf8(isolate, text.data(), v8::NewStringType::kNormal,
                                 static_cast<int>(text.size()))
      .ToLocalChecked();
}

std::string display(v8::Isolate* isolate, v8::Local<v8::Value> value) {
  const v8::String::Utf8Value text(isolate, value);
  return *text ? std::string(*text, text.length()) : "?";
}

void throw_error(v8::Isolate* isolate, std::string_view message) {
  isolate->ThrowError(string_of(isolate, message));
}

}  // namespace

Host::Host(v8::Isolate* isolate) : isolate_(isolate) {
  isolate->SetData(0, this);
  isolate->SetPromiseRejectCallback(on_rejection);
  isolate->AddMessageListener([](v8::Local<v8::Message> message, v8::Local<v8::Value>) {
    of(v8::Isolate::GetCurrent()).report(message, /*is_rejection=*/false);
  });
  const v8::Local<v8::Context> context = v8::Context::New(isolate);
  context_.Reset(isolate, context);
  const v8::Context::Scope entered(context);
  const auto define = [&](v8::Local<v8::Object> on, const char* name, v8::FunctionCallback call) {
    on->Set(context, string_of(isolate, name), v8::Function::New(context, call).ToLocalChecked())
        .Check();
  };
  const v8::Local<v8::Object> global = context->Global();
  const auto console =
      global->Get(context, string_of(isolate, "console")).ToLocalChecked().As<v8::Object>();
  for (const char* name : {"log", "info", "debug"}) define(console, name, print<false>);
  for (const char* name : {"error", "warn"}) define(console, name, print<true>);
  define(global, "setTimeout", set_timer<false>);
  define(global, "setInterval", set_timer<true>);
  define(global, "clearTimeout", clear_timer);
  define(global, "clearInterval", clear_timer);
  define(global, "queueMicrotask", queue_microtask);
  define(global, "readFile", read_file);
}

Host& Host::of(v8::Isolate* isolate) {
  return *static_cast<Host*>(isolate->GetData(0));
}

void Host::run_file(const std::string& path) {
  const Result<std::string> source = borescope::read_file(path, kMaxFileBytes);
  if (!source) {
    std::fprintf(stderr, "%s\n", source.error().message.c_str());
    failed_ = true;
    return;
  }
  v8::ScriptOrigin origin(string_of(isolate_, path));
  v8::Local<v8::Script> script;
  if (v8::Script::Compile(context(), string_of(isolate_, *source), &origin).ToLocal(&script)) {
    run_script(context(), script);
  }
}

template <bool is_error>
void Host::print(Call call) {
  std::string line;
  for (int index = 0; index < call.Length(); ++index) {
    line.append(index == 0 ? "" : " ").append(display(call.GetIsolate(), call[index]));
  }
  note_console(line.c_str(), is_error);
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), is_error ? stderr : stdout);
  std::fflush(stdout);
}

template <bool repeats>
void Host::set_timer(Call call) {
  Host& host = of(call.GetIsolate());
  if (!call[0]->IsFunction()) return throw_error(host.isolate_, "a timer needs a function");
  const std::chrono::milliseconds delay(
      std::max(call[1]->Int32Value(host.context()).FromMaybe(0), 1));
  Timer timer{++host.last_timer_id_, {}, {host.isolate_, call[0].As<v8::Function>()}};
  if (repeats) timer.interval = delay;
  for (int index = 2; index < call.Length(); ++index) {
    timer.arguments.emplace_back(host.isolate_, call[index]);
  }
  call.GetReturnValue().Set(timer.id);
  host.timers_.emplace(Clock::now() + delay, std::move(timer));
}

void Host::clear_timer(Call call) {
  if (!call[0]->IsUint32()) return;
  std::erase_if(of(call.GetIsolate()).timers_, [&](const auto& entry) {
    return entry.second.id == call[0].As<v8::Uint32>()->Value();
  });
}

void Host::fire_due_timers() {
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && timers_.begin()->first <= now) {
    const v8::HandleScope handles(isolate_);
    auto due = timers_.extract(timers_.begin());
    const v8::Local<v8::Function> callback = due.mapped().callback.Get(isolate_);
    v8::LocalVector<v8::Value> arguments(isolate_);
    for (const auto& argument : due.mapped().arguments) arguments.push_back(argument.Get(isolate_));
    if (due.mapped().interval) {
      due.key() = now + *due.mapped().interval;
      timers_.insert(std::move(due));
    }
    // An exception goes to the message listener.
    callback
        ->Call(context(), context()->Global(), static_cast<int>(arguments.size()), arguments.data())
        .IsEmpty();
  }
}

std::optional<Clock::time_point> Host::next_timer() const {
  return timers_.empty() ? std::nullopt : std::optional(timers_.begin()->first);
}

void Host::queue_microtask(Call call) {
  if (!call[0]->IsFunction()) return throw_error(call.GetIsolate(), "a microtask needs a function");
  call.GetIsolate()->EnqueueMicrotask(call[0].As<v8::Function>());
}

void Host::read_file(Call call) {
  v8::Isolate* isolate = call.GetIsolate();
  const Result<std::string> bytes = borescope::read_file(display(isolate, call[0]), kMaxFileBytes);
  if (!bytes) return throw_error(isolate, bytes.error().message);
  if (call[1]->IsString()) return call.GetReturnValue().Set(string_of(isolate, *bytes));
  const v8::Local<v8::ArrayBuffer> buffer = v8::ArrayBuffer::New(isolate, bytes->size());
  std::ranges::copy(*bytes, static_cast<char*>(buffer->Data()));
  call.GetReturnValue().Set(v8::Uint8Array::New(buffer, 0, bytes->size()));
}

void Host::on_rejection(v8::PromiseRejectMessage message) {
  if (message.GetEvent() != v8::kPromiseRejectWithNoHandler) return;
  Host& host = of(v8::Isolate::GetCurrent());
  host.rejected_.emplace_back(host.isolate_, message.GetPromise());
}

void Host::report_rejections() {
  const v8::HandleScope handles(isolate_);
  for (const v8::Global<v8::Promise>& handle : std::exchange(rejected_, {})) {
    const v8::Local<v8::Promise> promise = handle.Get(isolate_);
    if (promise->HasHandler()) continue;
    report(v8::Exception::CreateMessage(isolate_, promise->Result()), /*is_rejection=*/true);
  }
}

void Host::report(v8::Local<v8::Message> message, bool is_rejection) {
  const std::string text = display(isolate_, message->Get());
  note_error(text.c_str(), is_rejection);
  std::fprintf(stderr, "%s:%d: %s\n", display(isolate_, message->GetScriptResourceName()).c_str(),
               message->GetLineNumber(context()).FromMaybe(0), text.c_str());
  failed_ = true;
}

}  // namespace borescope::shell
