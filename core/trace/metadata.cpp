#include "core/trace/metadata.h"

#include "core/trace/document.h"

namespace borescope::trace {
namespace {

class EntrySkipper : public EntrySink {
 public:
  bool read_entry(JsonCursor& cursor, std::uint64_t /*offset*/) override {
    std::string_view ignored;
    return cursor.value(ignored);
  }
};

}  // namespace

Result<std::string> read_metadata(const std::string& path) {
  auto input = Input::open(path, /*keep_text=*/false, nullptr);
  if (!input) return std::unexpected(input.error());
  EntrySkipper skipper;
  auto document = read_document(*input, skipper);
  if (!document) return std::unexpected(document.error());
  if (document->metadata.empty() && document->ending != Document::Ending::kComplete) {
    return failure(path + " breaks off before its metadata. " + document->describe_ending());
  }
  return std::move(document->metadata);
}

}  // namespace borescope::trace
