#include "probes/v8/live_heap.h"

#include <algorithm>
#include <cstring>

#include "probes/v8/strings.h"

namespace borescope::probe {
namespace {

using HeapWord = std::uintptr_t;
using Via = LiveHeap::Edge::Kind;

// The layouts below are those of these versions, with whole pointers and handles that are slots.
#if V8_MAJOR_VERSION >= 11 && V8_MAJOR_VERSION <= 14 && !defined(V8_COMPRESS_POINTERS) && \
    !defined(V8_ENABLE_DIRECT_HANDLE) && !defined(V8_ENABLE_DIRECT_LOCAL)
constexpr bool kLayoutIsKnown = sizeof(HeapWord) == 8;
#else
constexpr bool kLayoutIsKnown = false;
#endif

// Words count from an object's map, which is word 0.
constexpr int kLengthWord = 1;
constexpr int kPropertiesWord = 1;
constexpr int kFirstItemWord = 2;
constexpr int kFirstFieldWord = 3;  // Of a JavaScript object.
constexpr int kScopeInfoWord = 2, kOuterScopeWord = 3, kFirstSlotWord = 4;
constexpr int kVariableCountWord = 3, kLastNamesWord = 8;  // Of a ScopeInfo.
constexpr int kLastReactionWord = 4;
constexpr int kCallFunctionWord = 3, kCallScopeWord = 4, kCallReceiverWord = 5;
constexpr int kCallRegistersWord = 9, kCallPromiseWord = 10;

constexpr int kMaxItems = 512;
constexpr int kMaxTableSlots = 20'000;
constexpr int kMaxResolverSlots = 8;

constexpr const char* kSampleScript =
    "(() => { class Box { #inner = []; } let held = new Box(); "
    "return [held, () => (held = null)]; })()";

HeapWord raw_word(LiveHeap::Data object, int index) {
  return reinterpret_cast<const HeapWord*>(LiveHeap::address_of(object) - 1)[index];
}

bool is_pointer(HeapWord value) {
  return (value & 3) == 1;
}

// Zero if it is no small integer.
int integer_word(LiveHeap::Data object, int index) {
  const HeapWord value = raw_word(object, index);
  return (value & 1) != 0 ? 0 : v8::internal::Internals::SmiValue(value);
}

int type_of(LiveHeap::Data object) {
  return v8::internal::Internals::GetInstanceType(LiveHeap::address_of(object));
}

// These tests read only the type, and so suit V8's own objects too.
v8::Local<v8::Value> as_value(LiveHeap::Data object) {
  v8::Local<v8::Value> value;
  std::memcpy(static_cast<void*>(&value), &object, sizeof value);
  return value;
}

bool is_js_object(LiveHeap::Data object) {
  return !object.IsEmpty() && as_value(object)->IsObject();
}

bool is_scope(LiveHeap::Data object) {
  return !object.IsEmpty() && object->IsContext();
}

}  // namespace

std::uintptr_t LiveHeap::address_of(Data object) {
  return *reinterpret_cast<const HeapWord*>(*object);
}

// Empty for a number.
LiveHeap::Data LiveHeap::word(Data object, int index) const {
  HeapWord value = raw_word(object, index);
  if (!is_pointer(value)) return {};
  const HeapWord* const slot = &value;
  Data borrowed;
  std::memcpy(static_cast<void*>(&borrowed), &slot, sizeof borrowed);
  return Data::New(isolate_, borrowed);
}

std::optional<LiveHeap> LiveHeap::open(v8::Local<v8::Context> context, v8::Local<v8::Value> promise,
                                       v8::Local<v8::Value> resolve) {
  LiveHeap heap(context);
  if (!kLayoutIsKnown || !heap.calibrate() || !heap.is_closure(resolve)) return {};
  heap.shared_resolve_ = heap.word(resolve, heap.scope_word_ - 1);
  return heap.promise_resolved_by(resolve) == promise ? std::optional(heap) : std::nullopt;
}

bool LiveHeap::calibrate() {
  v8::Local<v8::Function> plain;
  v8::Local<v8::Script> script;
  v8::Local<v8::Value> sample, held, closure;
  if (!v8::Function::New(context_, nullptr).ToLocal(&plain) ||
      !v8::Script::Compile(context_, v8_string(isolate_, kSampleScript)).ToLocal(&script) ||
      !script->Run(context_).ToLocal(&sample) ||
      !sample.As<v8::Array>()->Get(context_, 0).ToLocal(&held) ||
      !sample.As<v8::Array>()->Get(context_, 1).ToLocal(&closure)) {
    return false;
  }
  closure_type_ = type_of(closure);
  for (const int index : {kFirstFieldWord + 1, kFirstFieldWord + 2}) {
    if (raw_word(plain, index) == address_of(context_)) scope_word_ = index;
  }
  if (scope_word_ == 0 || !is_scope(word(closure, scope_word_))) return false;

  const Data scope = word(closure, scope_word_);
  const Data slot = word(scope, kFirstSlotWord);
  if (!slot.IsEmpty() && raw_word(slot, 1) == address_of(held)) cell_type_ = type_of(slot);
  bool is_named = false;
  visit_scope(scope, [&](const Edge& edge, Data child) {
    is_named |=
        child == held && !edge.key.IsEmpty() && text_of(isolate_, as_value(edge.key)) == "held";
  });
  // The filter that lists private fields is not public, and has had two values.
  for (const int filter : {32, 64}) {
    visit_properties(held.As<v8::Object>(), filter,
                     [&](const Edge&, Data) { private_names_ = filter; });
  }
  return is_named;
}

bool LiveHeap::is_closure(Data object) const {
  return !object.IsEmpty() && type_of(object) == closure_type_;
}

v8::Local<v8::Promise> LiveHeap::promise_resolved_by(Data function) const {
  if (!is_closure(function) || raw_word(function, scope_word_ - 1) != address_of(shared_resolve_)) {
    return {};
  }
  const Data scope = word(function, scope_word_);
  const int slots = std::min(integer_word(scope, kLengthWord), kMaxResolverSlots);
  for (int index = kFirstSlotWord; index < kFirstItemWord + slots; ++index) {
    const Data held = word(scope, index);
    if (is_js_object(held) && as_value(held)->IsPromise()) return as_value(held).As<v8::Promise>();
  }
  return {};
}

void LiveHeap::for_each_child(Data parent, const Visit& visit_any) const {
  const Visit visit = [&](const Edge& edge, Data child) {
    const bool is_pointed_at = !child.IsEmpty() && is_pointer(address_of(child));
    if (is_pointed_at && (is_js_object(child) || is_scope(child))) visit_any(edge, child);
  };
  if (is_scope(parent)) return visit_scope(parent, visit);
  if (is_closure(parent)) return visit({}, word(parent, scope_word_));
  const v8::Local<v8::Object> object = as_value(parent).As<v8::Object>();
  if (object->IsProxy()) return;
  if (object->IsFunction()) return visit({}, object.As<v8::Function>()->GetBoundFunction());
  if (object->IsPromise()) return visit_reactions(object.As<v8::Promise>(), visit);
  if (object->IsGeneratorObject()) return visit_call(object, visit);
  if (object->IsArray()) return visit_items(object.As<v8::Array>(), Via::kElement, visit);
  if (object->IsMap() && object.As<v8::Map>()->Size() <= kMaxTableSlots) {
    visit_items(object.As<v8::Map>()->AsArray(), Via::kEntry, visit);
  } else if (object->IsSet() && object.As<v8::Set>()->Size() <= kMaxTableSlots) {
    visit_items(object.As<v8::Set>()->AsArray(), Via::kEntry, visit);
  }
  const Data table = word(object, kPropertiesWord);
  const bool is_large = !table.IsEmpty() && table->IsFixedArray() &&
                        integer_word(table, kLengthWord) > kMaxTableSlots;
  if (is_large || object->HasNamedLookupInterceptor() || object->IsModuleNamespaceObject()) return;
  visit_properties(object, v8::ALL_PROPERTIES, visit);
  if (private_names_ != 0) visit_properties(object, private_names_, visit);
}

void LiveHeap::visit_scope(Data scope, const Visit& visit) const {
  // The outermost one holds V8's builtins, and a builtin's own has no names.
  if (!is_scope(word(scope, kOuterScopeWord)) &&
      integer_word(scope, kLengthWord) > kMaxResolverSlots) {
    return;
  }
  const int end = kFirstItemWord + integer_word(scope, kLengthWord);
  const Data info = word(scope, kScopeInfoWord);
  const int count = integer_word(info, kVariableCountWord);
  int names = kVariableCountWord + 1;
  while (count > 0 && names < kLastNamesWord && !is_pointer(raw_word(info, names))) ++names;
  const bool has_names =
      count > 0 && is_pointer(raw_word(info, names)) && as_value(word(info, names))->IsString();
  // One more slot is a module, ahead of the variables, or a function's own name, after them.
  const Data first_slot = end > kFirstSlotWord ? word(scope, kFirstSlotWord) : Data();
  const bool is_extended = end - kFirstSlotWord > count && !first_slot.IsEmpty() &&
                           (first_slot->IsModule() || !is_closure(word(scope, end - 1)));
  const int first = kFirstSlotWord + (is_extended ? 1 : 0);

  for (int index = kFirstSlotWord; index < std::min(end, kMaxTableSlots); ++index) {
    Data value = word(scope, index);
    if (!value.IsEmpty() && type_of(value) == cell_type_) value = word(value, 1);
    const bool is_named = has_names && index >= first && index - first < count;
    visit(is_named ? Edge{Via::kVariable, word(info, names + index - first)} : Edge(), value);
  }
  visit({}, word(scope, kOuterScopeWord));
}

void LiveHeap::visit_reactions(v8::Local<v8::Promise> promise, const Visit& visit) const {
  if (promise->State() != v8::Promise::kPending) return;
  Data next = word(promise, kFirstFieldWord);
  for (int count = 0; !next.IsEmpty() && count < kMaxItems; ++count) {
    const Data reaction = std::exchange(next, {});
    for (int index = 1; index <= kLastReactionWord; ++index) {
      const Data field = word(reaction, index);
      if (!field.IsEmpty() && type_of(field) == type_of(reaction)) next = field;
      visit({}, field);
    }
  }
}

void LiveHeap::visit_call(Data generator, const Visit& visit) const {
  visit({}, word(generator, kCallScopeWord));
  visit({}, word(generator, kCallReceiverWord));
  const Data registers = word(generator, kCallRegistersWord);
  const int count =
      !registers.IsEmpty() && registers->IsFixedArray() ? integer_word(registers, kLengthWord) : 0;
  for (int index = 0; index < std::min(count, kMaxItems); ++index) {
    visit({}, word(registers, kFirstItemWord + index));
  }
  const Data function = word(generator, kCallFunctionWord);
  if (is_closure(function) && as_value(function)->IsAsyncFunction() &&
      !as_value(function)->IsGeneratorFunction()) {
    visit({}, word(generator, kCallPromiseWord));
  }
}

// A queue is served at one end and grows at the other.
void LiveHeap::visit_items(v8::Local<v8::Array> items, Edge::Kind kind, const Visit& visit) const {
  const std::uint32_t length = items->Length();
  for (std::uint32_t index = 0; index < length; ++index) {
    if (index == kMaxItems / 2 && length > kMaxItems) index = length - kMaxItems / 2;
    v8::Local<v8::Value> item;
    if (items->Get(context_, index).ToLocal(&item)) visit({kind, {}, index}, item);
  }
}

void LiveHeap::visit_properties(v8::Local<v8::Object> object, int filter,
                                const Visit& visit) const {
  v8::Local<v8::Array> keys;
  if (!object
           ->GetPropertyNames(context_, v8::KeyCollectionMode::kOwnOnly,
                              static_cast<v8::PropertyFilter>(filter),
                              v8::IndexFilter::kSkipIndices)
           .ToLocal(&keys)) {
    return;
  }
  for (std::uint32_t index = 0; index < std::min<std::uint32_t>(keys->Length(), kMaxItems);
       ++index) {
    v8::Local<v8::Value> key, value;
    if (keys->Get(context_, index).ToLocal(&key) && key->IsName() &&
        !object->HasRealNamedCallbackProperty(context_, key.As<v8::Name>()).FromMaybe(true) &&
        object->Get(context_, key).ToLocal(&value)) {
      visit({Via::kProperty, key}, value);
    }
  }
}

}  // namespace borescope::probe
