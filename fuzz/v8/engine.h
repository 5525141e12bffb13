#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// One V8 isolate, which starts at first use, with the flags in BORESCOPE_FUZZ_V8_FLAGS. No V8 type
// shows here, so only engine.cpp is compiled again for another V8.
namespace borescope::fuzz::engine {

struct Verdict {
  enum class Kind : std::uint8_t { kValid, kInvalid, kUnsettled };

  std::string describe() const;
  // The message without the place.
  std::string reason() const;
  // Of the error, where V8's message gives it.
  std::optional<std::uint32_t> offset() const;

  Kind kind = Kind::kValid;
  std::string message;
};

bool validate(std::string_view bytes);
Verdict compile(std::string_view bytes);
// These two pump the message loop until the promise settles or V8 has no more work.
Verdict compile_asynchronously(std::string_view bytes);

struct Chunk {
  std::size_t size = 0;
  bool pumps = false;  // Whether V8's foreground tasks run before the next chunk.
};
Verdict compile_streaming(std::string_view bytes, std::span<const Chunk> chunks);

// What a call on a new instance of a Harness did.
struct Run {
  std::string ending;  // "returned", "threw", "trapped" or "failed to instantiate".
  std::string message;
  std::optional<std::uint32_t> trap_offset;
  std::string results;  // Decimal, with spaces between.
  std::string state;
  std::vector<std::string> memories;
};
// Runs an export of the module that compile() last found valid.
Run run(const std::string& name);

}  // namespace borescope::fuzz::engine
