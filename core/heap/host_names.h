#pragma once

#include <string_view>

namespace borescope::heap {

// What the names in a heap mean to the program that embeds V8. These answers suit a bare one.
class HostNames {
 public:
  // The property in which an emitter keeps its listeners by event.
  virtual bool holds_listeners(std::string_view /*key*/) const { return false; }
  // The property in which the wrapper of a one-off listener keeps it.
  virtual bool wraps_listener(std::string_view /*key*/) const { return false; }
  // The property in which an object of the host's keeps what it will call.
  virtual bool holds_callbacks(std::string_view /*key*/) const { return false; }
  // A property by which the host finds its own objects, and that means nothing to a program.
  virtual bool is_bookkeeping(std::string_view /*key*/) const { return false; }
  virtual bool can_describe_class(std::string_view /*name*/) const { return false; }
  virtual bool is_socket(std::string_view /*class_name*/) const { return false; }
  // A field in which a client keeps what wraps its socket.
  virtual bool names_a_connection(std::string_view /*key*/) const { return false; }
  // The C++ side of something that is under way.
  virtual bool is_operation(std::string_view /*native_name*/) const { return false; }
};

class NodeNames : public HostNames {
 public:
  bool holds_listeners(std::string_view key) const override { return key == "_events"; }
  bool wraps_listener(std::string_view key) const override { return key == "listener"; }
  bool holds_callbacks(std::string_view key) const override {
    return holds_listeners(key) || key == "_onTimeout";
  }
  bool is_bookkeeping(std::string_view key) const override { return key.starts_with("_idle"); }
  bool can_describe_class(std::string_view name) const override {
    // In Node 20 an AbortSignal is made as an EventTarget.
    return name == "EventTarget" || name == "MessagePort" || name == "AbortSignal" ||
           name.starts_with("ReadableStream") || name.starts_with("WritableStream") ||
           name.starts_with("TransformStream") || name == "InternalReadableStream" ||
           name == "InternalWritableStream";
  }
  bool is_socket(std::string_view name) const override {
    return name == "Socket" || name == "TLSSocket";
  }
  bool names_a_connection(std::string_view key) const override {
    if (key.starts_with('_') || key.starts_with('#')) key.remove_prefix(1);
    return key == "connection" || key == "conn" || key == "socket" || key == "transport" ||
           key == "ws";
  }
  bool is_operation(std::string_view native_name) const override {
    return native_name.starts_with("Node / ") &&
           (native_name.find("Req") != native_name.npos || native_name.ends_with("Job") ||
            native_name.ends_with("QueryWrap"));
  }
};

}  // namespace borescope::heap
