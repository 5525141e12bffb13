#pragma once

// Node's library exports V8's inspector, and its headers leave out v8-inspector.h. These are the
// few parts of that interface which a host needs, slot for slot as V8 14.6 has them. To check them
// against another version, list the virtual tables of V8InspectorImpl, V8InspectorSessionImpl and
// NodeInspectorClient in libnode.

#include <v8.h>

#include <memory>

namespace v8_inspector {

constexpr bool kSuitsThisV8 = V8_MAJOR_VERSION == 14 && V8_MINOR_VERSION == 6;

struct Text {
  bool is_narrow = true;
  std::size_t length = 0;
  const void* characters = nullptr;
};

struct OwnedText {
  virtual ~OwnedText() = default;
  virtual Text text() const = 0;
};

struct ContextInfo {
  v8::Local<v8::Context> context;
  int group;
  Text name, origin, more;
  bool console_has_memory = false;
};

// Slots of no interest, for methods that return nothing or, in a register, zero.
#define BORESCOPE_SLOT(number)           \
  virtual std::uint64_t slot##number() { \
    return 0;                            \
  }
#define BORESCOPE_SLOTS(a, b) BORESCOPE_SLOT(a) BORESCOPE_SLOT(b)

// clang-format off
class V8InspectorClient {
 public:
  virtual ~V8InspectorClient() = default;
  virtual void run_while_paused(int group) = 0;
  BORESCOPE_SLOT(3)
  virtual void end_pause() = 0;
  BORESCOPE_SLOT(5) BORESCOPE_SLOTS(6, 7) BORESCOPE_SLOTS(8, 9)
  virtual std::unique_ptr<OwnedText> serialize_deeply() { return nullptr; }
  virtual std::unique_ptr<OwnedText> subtype_of_value() { return nullptr; }
  virtual std::unique_ptr<OwnedText> describe_subtype() { return nullptr; }
  virtual bool can_inspect_object() { return true; }
  virtual v8::Local<v8::Context> default_context(int group) = 0;
  BORESCOPE_SLOTS(15, 16) BORESCOPE_SLOTS(17, 18) BORESCOPE_SLOTS(19, 20) BORESCOPE_SLOTS(21, 22)
  BORESCOPE_SLOTS(23, 24) BORESCOPE_SLOT(25)
  virtual double milliseconds_now() { return 0; }
  BORESCOPE_SLOTS(27, 28)
  virtual bool can_run_scripts() { return true; }
  BORESCOPE_SLOT(30)
  virtual std::unique_ptr<OwnedText> url_of_script() { return nullptr; }
  BORESCOPE_SLOTS(32, 33)
};

class Channel {
 public:
  virtual ~Channel() = default;
  virtual void send_answer(int ticket, std::unique_ptr<OwnedText> message) = 0;
  virtual void send_event(std::unique_ptr<OwnedText> message) = 0;
  BORESCOPE_SLOT(4)
};

class Session {
 public:
  virtual ~Session() = default;
  BORESCOPE_SLOT(2)
  virtual void dispatch(Text message) = 0;
  BORESCOPE_SLOTS(4, 5) BORESCOPE_SLOTS(6, 7) BORESCOPE_SLOTS(8, 9) BORESCOPE_SLOTS(10, 11)
  BORESCOPE_SLOTS(12, 13) BORESCOPE_SLOTS(14, 15) BORESCOPE_SLOTS(16, 17)
  virtual void stop() = 0;
};

class __attribute__((visibility("default"))) V8Inspector {
 public:
  enum Trust { kUntrusted, kTrusted };
  enum Start { kWaiting, kRunning };

  static std::unique_ptr<V8Inspector> create(v8::Isolate* isolate, V8InspectorClient* client);
  virtual ~V8Inspector() = default;
  virtual void add_context(const ContextInfo& context) = 0;
  BORESCOPE_SLOT(3) BORESCOPE_SLOTS(4, 5) BORESCOPE_SLOTS(6, 7) BORESCOPE_SLOTS(8, 9)
  BORESCOPE_SLOTS(10, 11) BORESCOPE_SLOTS(12, 13) BORESCOPE_SLOTS(14, 15) BORESCOPE_SLOTS(16, 17)
  BORESCOPE_SLOTS(18, 19) BORESCOPE_SLOTS(20, 21)
  virtual std::shared_ptr<Session> connect(int group, Channel* channel, Text state, Trust trust,
                                           Start start) = 0;
};
// clang-format on

#undef BORESCOPE_SLOTS
#undef BORESCOPE_SLOT

}  // namespace v8_inspector
