#include "probes/v8/hidden_script.h"

#include <map>
#include <mutex>
#include <string>

#include "core/record/facts.h"
#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

// Only an extension's script counts as V8's own, and an extension runs only in a new context.
void register_once(const char* name, const char* source) {
  static constinit std::mutex mutex;
  static auto* sources = new std::map<std::string, std::string>;
  const std::lock_guard lock(mutex);
  std::string& text = (*sources)[name];
  if (!text.empty()) return;
  text.append(record::kFactsScript).append("globalThis.result = ").append(source);
  v8::RegisterExtension(std::make_unique<v8::Extension>(name, text.c_str()));
}

// A host's callbacks, such as the interceptors of a `vm` global, look for the host's state in the
// current context, and crash without it.
void share_embedder_data([[maybe_unused]] v8::Local<v8::Context> from,
                         [[maybe_unused]] v8::Local<v8::Context> to) {
#ifndef V8_COMPRESS_POINTERS  // Otherwise a field is no single word, and its type must be known.
  for (int field = static_cast<int>(from->GetNumberOfEmbedderDataFields()); field-- > 1;) {
    to->SetEmbedderData(field, from->GetEmbedderData(field));
  }
#endif
}

}  // namespace

v8::MaybeLocal<v8::Value> run_hidden_script(v8::Local<v8::Context> context, const char* name,
                                            const char* source) {
  register_once(name, source);
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  v8::ExtensionConfiguration extensions(1, &name);
  const v8::Local<v8::Context> realm =
      v8::Context::New(isolate, &extensions, {}, {}, {}, context->GetMicrotaskQueue());
  if (realm.IsEmpty()) return {};
  realm->SetSecurityToken(context->GetSecurityToken());
  share_embedder_data(context, realm);
  return realm->Global()->Get(realm, v8_string(isolate, "result"));
}

v8::Local<v8::Object> builtins_of(v8::Local<v8::Context> context) {
  v8::Isolate* isolate = v8::Isolate::GetCurrent();
  const v8::Local<v8::Object> builtins = v8::Object::New(isolate);
  for (const char* name :
       {"ArrayBuffer", "Atomics", "Object", "Promise", "Proxy", "RangeError", "WebAssembly"}) {
    const v8::Local<v8::String> key = v8_string(isolate, name);
    v8::Local<v8::Value> value;
    if (context->Global()->GetRealNamedProperty(context, key).ToLocal(&value)) {
      builtins->CreateDataProperty(context, key, value).FromMaybe(false);
    }
  }
  return builtins;
}

void add_function(v8::Local<v8::Context> context, v8::Local<v8::Object> object, const char* name,
                  v8::FunctionCallback callback) {
  v8::Local<v8::Function> function;
  if (!v8::Function::New(context, callback, {}, 0, v8::ConstructorBehavior::kThrow)
           .ToLocal(&function)) {
    return;
  }
  object->CreateDataProperty(context, v8_string(v8::Isolate::GetCurrent(), name), function)
      .FromMaybe(false);
}

}  // namespace borescope::probe
