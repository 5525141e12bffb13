#include "core/trace/document.h"

#include <fmt/format.h>

#include <charconv>
#include <optional>

namespace borescope::trace {
namespace {

using Ending = Document::Ending;

class DocumentReader {
 public:
  DocumentReader(Input& input, EntrySink& sink) : input_(input), sink_(sink) {}

  Result<Document> read() {
    if (!extend()) return refusal("it is empty");
    const std::string_view start = input_.window();
    if (start.starts_with("\xef\xbb\xbf")) input_.consume_to(start.data() + 3);
    if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff")) {
      return failure(input_.path() + " is UTF-16 text; save it as UTF-8");
    }
    if (take('[')) {
      read_events(/*may_stay_open=*/true);
    } else if (take('{')) {
      read_members();
    } else {
      return refusal("it does not start as Trace Event JSON does, with { or [");
    }
    if (document_.ending == Ending::kComplete && has_more()) stop(Ending::kInvalid);
    if (input_.is_damaged()) stop(Ending::kTruncated);

    if (error_) return std::unexpected(*error_);
    if (document_.ending == Ending::kInvalid && !has_object_entry_) {
      return refusal(fmt::format("its JSON is invalid at byte {}", document_.end_offset));
    }
    if (!has_event_array_ && document_.ending == Ending::kTruncated) {
      return refusal("it ends before its first event");
    }
    if (!has_event_array_) return refusal("it has no \"traceEvents\" array");
    if (has_entry_ && !has_object_entry_) return refusal("its array holds no events");
    return std::move(document_);
  }

 private:
  std::unexpected<Error> refusal(std::string_view reason) const {
    if (error_) return std::unexpected(*error_);
    return failure(fmt::format("{} is not a trace: {}", input_.path(), reason));
  }

  bool extend() {
    if (error_) return false;
    const Result<bool> extended = input_.extend();
    if (!extended) error_ = extended.error();
    return extended.value_or(false);
  }

  bool stop(Ending ending) {
    if (document_.ending != Ending::kComplete) return false;
    document_.ending = ending;
    document_.end_offset = input_.offset();
    return false;
  }

  // Skips white space, so that the window starts with a token unless the text has ended.
  bool has_more() {
    do {
      JsonCursor cursor(input_.window());
      cursor.peek();
      input_.consume_to(cursor.position());
    } while (input_.window().empty() && extend());
    return !input_.window().empty();
  }

  bool take(char token) {
    if (!has_more() || input_.window().front() != token) return false;
    input_.consume_to(input_.window().data() + 1);
    return true;
  }

  bool expect(char token) {
    return take(token) || stop(has_more() ? Ending::kInvalid : Ending::kTruncated);
  }

  // Runs `step` on a growing window until it has enough text. What it read stays valid until the
  // window next moves.
  template <typename Step>
  bool attempt(Step step) {
    while (true) {
      JsonCursor cursor(input_.window());
      if (step(cursor)) {
        input_.consume_to(cursor.position());
        return true;
      }
      if (cursor.too_deep()) {
        error_ = Error{fmt::format("{} nests deeper than the limit of {} levels, after byte {}",
                                   input_.path(), kMaxNesting, input_.offset())};
      }
      if (!cursor.exhausted()) return stop(Ending::kInvalid);
      if (!extend()) return stop(Ending::kTruncated);
    }
  }

  bool read_events(bool may_stay_open) {
    has_event_array_ = true;
    while (has_more()) {
      if (take(']')) return true;
      if (take(',')) continue;
      const bool is_object = input_.window().front() == '{';
      if (!attempt([&](JsonCursor& cursor) { return sink_.read_entry(cursor, input_.offset()); })) {
        return false;
      }
      has_entry_ = true;
      has_object_entry_ = has_object_entry_ || is_object;
    }
    return may_stay_open || stop(Ending::kTruncated);
  }

  template <typename Reader>
  bool read_object_body(Reader read_value) {
    do {
      if (take('}')) return true;
      std::string_view body;
      if (!attempt([&](JsonCursor& cursor) { return cursor.string(body); })) return false;
      const std::string key(body);
      if (!expect(':') || !read_value(key)) return false;
    } while (take(','));
    return expect('}');
  }

  bool read_value(std::string_view& value) {
    return attempt([&](JsonCursor& cursor) { return cursor.value(value); });
  }

  bool read_members() {
    return read_object_body([&](const std::string& key) {
      if (key == "traceEvents" && take('[')) return read_events(/*may_stay_open=*/false);
      if (key == "metadata" && take('{')) return read_metadata();
      std::string_view ignored;
      return read_value(ignored);
    });
  }

  bool read_metadata() {
    return read_object_body([&](const std::string& key) {
      std::string_view value;
      if (!read_value(value)) return false;
      if (key != "borescope" || !value.starts_with('{')) return true;
      if (!check_version(unquoted(json_member(value, "format_version")))) return false;
      document_.metadata = value;
      return true;
    });
  }

  bool check_version(std::string_view text) {
    double version = 0;
    std::from_chars(text.data(), text.data() + text.size(), version);
    if (version <= kNewestFormatVersion) return true;
    error_ = Error{fmt::format(
        "{} has format version {}, and this Borescope reads up to version {}; use a newer one",
        input_.path(), version, kNewestFormatVersion)};
    return false;
  }

  Input& input_;
  EntrySink& sink_;
  Document document_;
  std::optional<Error> error_;
  bool has_event_array_ = false;
  bool has_entry_ = false;
  bool has_object_entry_ = false;
};

}  // namespace

std::string Document::describe_ending() const {
  if (ending == Ending::kTruncated) {
    return fmt::format("The file is truncated; it was read up to byte {}.", end_offset);
  }
  return fmt::format("The JSON is invalid after byte {}; the rest was not read.", end_offset);
}

Result<Document> read_document(Input& input, EntrySink& sink) {
  return DocumentReader(input, sink).read();
}

}  // namespace borescope::trace
