#pragma once

#include <v8.h>

#include <cstdint>
#include <functional>
#include <optional>

namespace borescope::probe {

// Reads what an object points at, without a snapshot and without running any script. V8's API
// hides scopes, reactions and suspended calls, so those are read from memory.
class LiveHeap {
 public:
  using Data = v8::Local<v8::Data>;

  struct Edge {
    enum class Kind : std::uint8_t { kInternal, kVariable, kProperty, kElement, kEntry };

    Kind kind = Kind::kInternal;
    Data key;  // A string or a symbol, where the kind has one and it is known.
    std::uint32_t index = 0;
  };
  using Visit = std::function<void(const Edge&, Data)>;

  // Nothing, unless objects whose contents are known read as they should. `resolve` is that of
  // the pending `promise`.
  static std::optional<LiveHeap> open(v8::Local<v8::Context> context, v8::Local<v8::Value> promise,
                                      v8::Local<v8::Value> resolve);

  // Of a large array, map or dictionary, only a part is visited, so that no call takes long.
  void for_each_child(Data parent, const Visit& visit) const;
  // Empty, unless it is the `resolve` function of a promise.
  v8::Local<v8::Promise> promise_resolved_by(Data function) const;

  // It changes when the collector moves the object.
  static std::uintptr_t address_of(Data object);

 private:
  explicit LiveHeap(v8::Local<v8::Context> context) : context_(context) {}

  bool calibrate();
  bool is_closure(Data object) const;
  Data word(Data object, int index) const;
  void visit_scope(Data scope, const Visit& visit) const;
  void visit_reactions(v8::Local<v8::Promise> promise, const Visit& visit) const;
  void visit_call(Data generator, const Visit& visit) const;
  void visit_items(v8::Local<v8::Array> items, Edge::Kind kind, const Visit& visit) const;
  void visit_properties(v8::Local<v8::Object> object, int filter, const Visit& visit) const;

  v8::Isolate* isolate_ = v8::Isolate::GetCurrent();
  v8::Local<v8::Context> context_;
  int closure_type_ = 0;
  int scope_word_ = 0;  // Of a closure. Its shared part is the word before.
  int cell_type_ = -1;  // Of the box in which V8 14 keeps some variables.
  int private_names_ = 0;
  Data shared_resolve_;
};

}  // namespace borescope::probe
