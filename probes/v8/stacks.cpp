#include "probes/v8/stacks.h"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "probes/v8/frame_chain.h"
#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

using record::Event;

constexpr int kFrames = 12;
constexpr std::size_t kAddresses = 20;  // Builtins take addresses, and are not frames.
// A program that keeps compiling new code must not fill the spool with places.
constexpr std::size_t kMaxStacks = 100'000;
constexpr std::size_t kMaxSourceBytes = 64 << 20;

std::uint64_t real_field(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Each source is written once, although a test runner compiles the same library for every file.
std::uint64_t keep_source(const std::string& text) {
  static constinit std::mutex mutex;
  static auto* ids = new std::unordered_map<std::size_t, std::uint64_t>;
  static constinit std::size_t kept_bytes = 0;
  if (text.empty()) return 0;
  const std::lock_guard lock(mutex);
  const std::size_t hash = std::hash<std::string>()(text);
  if (const auto known = ids->find(hash); known != ids->end()) return known->second;
  if (kept_bytes + text.size() > kMaxSourceBytes) return 0;
  kept_bytes += text.size();
  const std::uint64_t id = (*ids)[hash] = record::new_id();
  record::write_string(id, 0, text);
  return id;
}

}  // namespace

StackTable::StackTable(v8::Isolate* isolate, const Host& host)
    : isolate_(isolate), host_(host), builtins_(isolate) {}

v8::SampleInfo StackTable::sample(void** addresses) const {
  v8::RegisterState registers;
  registers.sp = registers.fp = __builtin_frame_address(0);
  v8::SampleInfo sample = {};
  isolate_->GetStackSample(registers, addresses, kAddresses, &sample);
  return sample;
}

BuiltinCalls::Addresses StackTable::in_builtins(void** addresses,
                                                const v8::SampleInfo& sample) const {
  std::size_t count = 0;
  while (sample.vm_state == v8::JS && count < sample.frames_count &&
         builtins_.contains(addresses[count])) {
    ++count;
  }
  return {addresses, count};
}

void StackTable::learn_builtin(record::Builtin builtin) {
  void* addresses[kAddresses];
  builtin_calls_.learn(builtin, in_builtins(addresses, sample(addresses)));
}

StackTable::Capture StackTable::capture() {
  const FrameChain chain(__builtin_frame_address(0), in_interpreter_);
  Recent& recent = recent_[(chain.key() >> 40) % kRecent];
  if (recent.key == chain.key() && recent.capture.stack) return recent.capture;

  void* addresses[kAddresses];
  const v8::SampleInfo sample = this->sample(addresses);
  std::uint64_t key = sample.frames_count;
  for (std::size_t index = 0; index < sample.frames_count; ++index) {
    key = mixed(key, reinterpret_cast<std::uintptr_t>(addresses[index]));
  }

  const auto known = by_addresses_.find(key);
  const std::uint32_t collections_before = collections_;
  Capture capture{known == by_addresses_.end()
                      ? capture_slowly(builtin_calls_.identify(in_builtins(addresses, sample)))
                      : known->second,
                  Caller::kNative};
  if (sample.vm_state == v8::JS && sample.frames_count != 0) {
    capture.caller = builtins_.contains(addresses[0]) ? Caller::kBuiltin : Caller::kScript;
  }
  // Asking for frames allocates, so the addresses may have moved meanwhile.
  if (collections_ != collections_before) return capture;
  by_addresses_[key] = capture.stack;
  const std::span sampled(addresses, sample.frames_count);
  if (chain.determines(sampled)) {
    recent = {chain.key(), capture};
  } else if (in_interpreter_ == 0) {
    in_interpreter_ = FrameChain::find_interpreter(__builtin_frame_address(0), sampled);
  }
  return capture;
}

void StackTable::forget_addresses() {
  ++collections_;
  by_addresses_.clear();
  std::fill_n(recent_, kRecent, Recent{});
}

Stack* StackTable::capture_slowly(record::Builtin builtin) {
  std::vector<Site*> frames;
  if (stacks_.size() == kMaxStacks) {
    record::note_gap(record::Gap::kStacks);
    stacks_[{{nullptr}, builtin}];
  }
  if (stacks_.size() > kMaxStacks) return &intern(frames);

  const v8::HandleScope handles(isolate_);
  const v8::Local<v8::StackTrace> trace = v8::StackTrace::CurrentStackTrace(isolate_, kFrames);
  for (int index = 0; index < trace->GetFrameCount(); ++index) {
    const v8::Local<v8::StackFrame> frame = trace->GetFrame(isolate_, index);
    v8::Location position = frame->GetLocation();
    frames.push_back(&site(script_of(frame), position.GetLineNumber() + 1,
                           position.GetColumnNumber() + 1,
                           text_of(isolate_, frame->GetFunctionName())));
    if (index == 0 && !frames[0]->script->knows_shift) learn_shift(*frames[0]->script, frame);
  }
  return &intern(std::move(frames), builtin);
}

Stack* StackTable::stack_at(v8::Local<v8::Message> message) {
  const auto script = scripts_.find(message->GetScriptOrigin().ScriptId());
  const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
  if (script == scripts_.end() || context.IsEmpty() || stacks_.size() >= kMaxStacks) return nullptr;
  return &intern({&site(script->second, message->GetLineNumber(context).FromMaybe(0),
                        message->GetStartColumn() + 1, "")});
}

std::unordered_set<std::string> StackTable::words_of_sources() const {
  const auto is_letter = [](unsigned char letter) {
    return std::isalnum(letter) || letter == '_' || letter == '$';
  };
  std::unordered_set<std::string> words;
  std::unordered_set<std::size_t> seen;
  for (const auto& [_, script] : scripts_) {
    const v8::HandleScope handles(isolate_);
    const std::string text = text_of(isolate_, script.source.Get(isolate_));
    if (!seen.insert(std::hash<std::string>()(text)).second) continue;
    for (auto end = text.begin(); end != text.end();) {
      const auto start = std::find_if(end, text.end(), is_letter);
      end = std::find_if_not(start, text.end(), is_letter);
      if (end - start <= 40) words.insert(std::string(start, end));
    }
  }
  return words;
}

std::uint64_t StackTable::find_script(int id) const {
  const auto script = scripts_.find(id);
  return script == scripts_.end() ? 0 : script->second.id;
}

ScriptInfo& StackTable::add_script(int id, std::string name, std::string source,
                                   const std::string& map_url) {
  ScriptInfo& script = scripts_[id];
  script.id = record::new_id();
  script.author = host_.author_of(name);
  script.name = std::move(name);
  script.has_byte_order_mark = source.starts_with("\xef\xbb\xbf");
  if (script.has_byte_order_mark) source.erase(0, 3);
  record::emit_now(Event::kScript, {script.id, record::intern(script.name), keep_source(source),
                                    keep_source(map_url)});
  return script;
}

ScriptInfo& StackTable::script_of(v8::Local<v8::StackFrame> frame) {
  const int id = frame->GetScriptId();
  if (const auto known = scripts_.find(id); known != scripts_.end()) return known->second;
  std::string name = text_of(isolate_, frame->GetScriptNameOrSourceURL());
  const bool has_text = host_.author_of(name) < Host::Author::kRuntime && !frame->IsWasm();
  ScriptInfo& script =
      add_script(id, std::move(name), has_text ? text_of(isolate_, frame->GetScriptSource()) : "",
                 has_text ? text_of(isolate_, frame->GetScriptSourceMappingURL()) : "");
  if (!frame->IsWasm()) script.source.Reset(isolate_, frame->GetScriptSource());
  if (!script.source.IsEmpty()) script.source.SetWeak();
  return script;
}

// Only a message tells of a script's origin, and it is about the innermost frame.
void StackTable::learn_shift(ScriptInfo& script, v8::Local<v8::StackFrame> innermost) {
  const v8::Local<v8::Context> context = isolate_->GetCurrentContext();
  script.knows_shift = true;
  if (context.IsEmpty() || script.is_runtime() || innermost->IsWasm()) return;
  const auto message = v8::Exception::CreateMessage(isolate_, v8::Undefined(isolate_));
  const v8::ScriptOrigin origin = message->GetScriptOrigin();
  if (origin.ScriptId() != innermost->GetScriptId()) return;
  if (origin.LineOffset() == 0 && origin.ColumnOffset() == 0) return;
  // The frames of a script that has a sourceURL are not shifted.
  if (message->GetLineNumber(context).FromMaybe(0) != innermost->GetLineNumber() ||
      message->GetStartColumn() + 1 != innermost->GetColumn()) {
    return;
  }
  record::emit_now(Event::kScriptShift,
                   {script.id, real_field(origin.LineOffset()), real_field(origin.ColumnOffset())});
}

Site& StackTable::site(ScriptInfo& script, int line, int column, const std::string& function) {
  if (line == 1 && column > 1 && script.has_byte_order_mark) --column;
  Site& site = sites_[{&script, line, column, function}];
  if (site.id != 0) return site;
  site.id = record::new_id();
  site.script = &script;
  site.name = function;
  site.function = record::intern(function);
  site.adds_listeners = host_.adds_listeners(script.name, function);
  site.starts_script = line <= 1 && column <= 1 && function.empty();
  record::emit_now(Event::kLocation, {site.id, script.id, static_cast<std::uint64_t>(line),
                                      static_cast<std::uint64_t>(column), site.function});
  return site;
}

Stack& StackTable::intern(std::vector<Site*> frames, record::Builtin builtin) {
  Stack& stack = stacks_[{frames, builtin}];
  if (stack.id != 0 || frames.empty()) return stack;
  stack.id = record::new_id();
  std::vector<std::uint64_t> ids;
  for (std::size_t index = 0; index < frames.size(); ++index) {
    Site* frame = frames[index];
    ids.push_back(frame->id);
    std::array<Site*, 3> path = {};
    std::copy_n(&frames[index], std::min(path.size(), frames.size() - index), path.begin());
    stack.paths.push_back(&paths_[path]);
    if (frame->script->author == Host::Author::kProgram) stack.has_program_frame = true;
    const bool above_loader =
        index + 1 < frames.size() && frames[index + 1]->script->author == Host::Author::kLoader;
    if (!stack.top_level && above_loader && frame->function == 0 && !frame->script->is_runtime()) {
      stack.top_level = frame;
    }
  }
  stack.frames = std::move(frames);
  stack.builtin = builtin;
  if (builtin != record::Builtin::kOther) {
    record::emit_now(Event::kBuiltinCall, {stack.id, record::word(builtin)});
  }
  record::emit_now(Event::kStack, {stack.id},
                   {reinterpret_cast<const char*>(ids.data()), ids.size() * sizeof(ids[0])});
  return stack;
}

}  // namespace borescope::probe
