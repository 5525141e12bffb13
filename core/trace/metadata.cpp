#include "core/trace/metadata.h"

#include <algorithm>

#include "core/trace/document.h"
#include "core/trace/units.h"

namespace borescope::trace {
namespace {

class EntrySkipper : public EntrySink {
 public:
  explicit EntrySkipper(const std::function<void(std::string_view)>& see) : see_(see) {}

  bool read_entry(JsonCursor& cursor, std::uint64_t /*offset*/) override {
    std::string_view text;
    if (!cursor.value(text)) return false;
    see_(text);
    return true;
  }

 private:
  const std::function<void(std::string_view)>& see_;
};

}  // namespace

Result<std::string> read_metadata(const std::string& path,
                                  const std::function<void(std::string_view)>& see_event) {
  auto input = Input::open(path, /*keep_text=*/false, nullptr);
  if (!input) return std::unexpected(input.error());
  EntrySkipper skipper(see_event);
  auto document = read_document(*input, skipper);
  if (!document) return std::unexpected(document.error());
  if (document->metadata.empty() && document->ending != Document::Ending::kComplete) {
    return failure(path + " breaks off before its metadata. " + document->describe_ending());
  }
  return std::move(document->metadata);
}

std::uint64_t dropped_events_in(std::string_view value) {
  return static_cast<std::uint64_t>(std::clamp(parse_number(value).value_or(0), 0.0, 1e18));
}

}  // namespace borescope::trace
