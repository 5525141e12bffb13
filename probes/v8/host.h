#pragma once

#include <v8.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "core/heap/host_names.h"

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

  virtual const heap::HostNames& names() const {
    static constexpr heap::HostNames kNames;
    return kNames;
  }

  // Records what `object`, which holds the resolver of `promise`, is doing. False if unknown.
  virtual bool describe(v8::Local<v8::Value> /*object*/, const Tracked& /*promise*/) {
    return false;
  }
  // Records `socket`, if an answer that settles `promise` may come over it.
  virtual void describe_connection(v8::Local<v8::Value> /*socket*/, const Tracked& /*promise*/) {}
  // Records what else the host knows, while something may be stuck.
  virtual void add_to_picture() {}

 protected:
  ~Host() = default;
};

}  // namespace borescope::probe
