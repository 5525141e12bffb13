#pragma once

#include <v8.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>

namespace borescope::probe {

struct Tracked;

// What only the program that embeds V8 knows. These answers suit one with no scripts of its own.
class Host {
 public:
  enum class Author : std::uint8_t {
    kProgram,
    kLibrary,
    kRuntime,
    kLoader,  // The part of the runtime that runs a module's top level.
  };

  static Host& plain() {
    static constinit Host host;
    return host;
  }

  virtual Author author_of(std::string_view /*script*/) const { return Author::kProgram; }
  // A function of the runtime that adds a listener on its caller's behalf.
  virtual bool adds_listeners(std::string_view /*script*/, std::string_view /*function*/) const {
    return false;
  }

  // The rest reads names in a heap snapshot.
  virtual void add_own_keys(std::unordered_set<std::string>& /*keys*/) const {}
  // The property in which an emitter keeps its listeners by event.
  virtual bool holds_listeners(std::string_view /*key*/) const { return false; }
  // The property in which an object of the host's keeps what it will call.
  virtual bool holds_callbacks(std::string_view /*key*/) const { return false; }
  // A property by which the host finds its own objects, and that means nothing to a program.
  virtual bool is_bookkeeping(std::string_view /*key*/) const { return false; }
  virtual bool can_describe_class(std::string_view /*name*/) const { return false; }
  // The C++ side of something that is under way.
  virtual bool is_operation(std::string_view /*native_name*/) const { return false; }

  // Records what `object`, which holds the resolver of `promise`, is doing. False if unknown.
  virtual bool describe(v8::Local<v8::Value> /*object*/, const Tracked& /*promise*/) {
    return false;
  }
  // Records what else the host knows, while something may be stuck.
  virtual void add_to_picture() {}

 protected:
  ~Host() = default;
};

}  // namespace borescope::probe
