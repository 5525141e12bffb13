#pragma once

#include <cstdint>
#include <string>

#include "core/trace/input.h"
#include "core/trace/json_cursor.h"

namespace borescope::trace {

constexpr int kNewestFormatVersion = 3;

class EntrySink {
 public:
  virtual ~EntrySink() = default;
  // Reads the entry of the event array that starts at the cursor, `offset` bytes into the text.
  // If that fails it must keep nothing: the entry is offered again once there is more text.
  virtual bool read_entry(JsonCursor& cursor, std::uint64_t offset) = 0;
};

// What surrounds the events of a trace.
struct Document {
  enum class Ending : std::uint8_t { kComplete, kTruncated, kInvalid };

  std::string metadata;  // The text of `metadata.borescope`.
  Ending ending = Ending::kComplete;
  std::uint64_t end_offset = 0;  // Where reading stopped.

  // A sentence for an ending other than kComplete.
  std::string describe_ending() const;
};

// Reads as far as the text makes sense. Fails for what is no trace, too new or past a limit.
Result<Document> read_document(Input& input, EntrySink& sink);

}  // namespace borescope::trace
