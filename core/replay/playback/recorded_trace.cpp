#include "core/replay/playback/recorded_trace.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "core/recording/host_log.h"
#include "core/trace/export/attachment.h"
#include "core/trace/json_cursor.h"

namespace borescope::replay {
namespace {

using recording::Code;
using recording::Record;
using recording::Tag;

bool has_item(const Record& record, std::size_t index, Code code) {
  return index < record.items.size() && record.items[index].code == code;
}

// False for a record that lacks what this needs of it.
bool take_note(const Record& record, std::size_t position_after, Recording& recording) {
  if (record.tag <= Tag::kImportTrapped) recording.last_call_threw = record.tag == Tag::kCallThrew;
  switch (record.tag) {
    case Tag::kCall:
      ++recording.calls;
      [[fallthrough]];
    case Tag::kImportReturned:
    case Tag::kImportThrew:
    case Tag::kImportTrapped:
      recording.ends_in_wasm = true;
      return true;
    case Tag::kCallTrapped:
    case Tag::kCallReturned:
    case Tag::kCallThrew:
    case Tag::kImport:
      recording.ends_in_wasm = false;
      recording.last_exit = position_after;
      return true;
    case Tag::kRaced:
    case Tag::kSynchronized:
      recording.has_shared_memory = true;
      recording.last_exit = position_after;
      return true;
    case Tag::kInstance:
      if (!has_item(record, 0, Code::kNumber) || !has_item(record, 1, Code::kBytes)) return false;
      recording.instances.push_back({record.items[0].number, std::string(record.items[1].bytes)});
      return true;
    case Tag::kStopped:
      recording.ending = Recording::Ending::kStopped;
      [[fallthrough]];
    case Tag::kSkipped:
      if (!has_item(record, record.items.size() - 1, Code::kBytes)) return false;
      recording.skipped.emplace_back(record.items.back().bytes);
      return true;
    case Tag::kExit:
      recording.ending = Recording::Ending::kComplete;
      return true;
    default:
      return true;
  }
}

// Follows an exception from the import that threw it to the call that it ends.
class FailureNotes {
 public:
  void take(const Record& record, std::size_t position_after, Recording& recording) {
    if (record.tag == Tag::kImport && record.items.size() >= 2) {
      open_imports_.emplace_back(record.items[0].number, record.items[1].number);
    } else if (record.tag == Tag::kSuspended && !open_imports_.empty() && !record.items.empty()) {
      suspended_imports_[record.items[0].number] = open_imports_.back();
      open_imports_.pop_back();
    } else if (record.tag == Tag::kResumed && !record.items.empty()) {
      const auto import = suspended_imports_.extract(record.items[0].number);
      if (import) open_imports_.push_back(import.mapped());
    } else if (record.tag >= Tag::kImportReturned && record.tag <= Tag::kImportTrapped &&
               !open_imports_.empty()) {
      thrower_ =
          record.tag == Tag::kImportThrew ? std::optional(open_imports_.back()) : std::nullopt;
      open_imports_.pop_back();
    } else if (record.tag == Tag::kCallThrew) {
      recording.last_throw = {position_after};
      if (thrower_) recording.last_throw_by_import[*thrower_] = {position_after};
      thrower_.reset();
    } else if (record.tag == Tag::kCallTrapped) {
      const std::string_view message = record.items.empty() ? "" : record.items[0].bytes;
      recording.last_trap = {position_after, std::string(message)};
    }
  }

 private:
  std::vector<Recording::Import> open_imports_;
  std::map<std::uint64_t, Recording::Import> suspended_imports_;  // By call.
  std::optional<Recording::Import> thrower_;
};

// Emscripten calls into Wasm again on its way out, so the fatal call need not be the last.
std::optional<Recording::FailedCall> find_fatal_call(const Recording& recording,
                                                     const std::string& error) {
  const auto& trap = recording.last_trap;
  if (trap && !trap->message.empty() && error.contains(trap->message)) {
    return {{trap->position, error}};
  }
  if (recording.last_throw && (recording.last_call_threw || error.contains("Aborted("))) {
    return {{recording.last_throw->position, error}};
  }
  return std::nullopt;
}

// A module's name becomes a file name, so it is held to the form that the recorder writes.
bool is_module_name(std::string_view name) {
  constexpr std::string_view kExtension = ".wasm";
  if (!name.starts_with(recording::kModulePrefix) || !name.ends_with(kExtension)) return false;
  name.remove_suffix(kExtension.size());
  return name.size() < 100 &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string::npos;
}

struct Attachment {
  std::string name;
  std::string_view base64;
  std::string_view compression;
  std::uint64_t pid = 0;
};

Result<> add_attachment(Attachment attachment, RecordedTrace& trace) {
  auto& [name, base64, compression, pid] = attachment;
  const bool is_log = name.starts_with(recording::kLogPrefix);
  if (!is_log && (!is_module_name(name) || trace.modules.contains(name))) return {};
  Result<std::string> bytes = base64.contains('\\')
                                  ? trace::decode_attachment(trace::unescaped(base64), compression)
                                  : trace::decode_attachment(base64, compression);
  if (!bytes) return failure(fmt::format("the attachment {} {}", name, bytes.error().message));
  if (!is_log) {
    trace.modules.emplace(std::move(name), std::move(*bytes));
    return {};
  }
  // A process that was killed as it opened its log has recorded nothing.
  if (bytes->find_first_not_of('\0') == std::string::npos) return {};
  Result<Recording> recording = Recording::scan(std::move(name), std::move(*bytes));
  if (!recording) return std::unexpected(recording.error());
  recording->pid = pid;
  trace.recordings.push_back(std::move(*recording));
  return {};
}

Result<> add_attachments(std::string_view attachments, RecordedTrace::Parts parts,
                         RecordedTrace& trace) {
  if (attachments.empty()) return {};
  const auto malformed = failure("its attachments are not a list of names and base64 strings");
  trace::JsonCursor cursor(attachments);
  if (!cursor.take('[')) return malformed;
  if (cursor.take(']')) return {};
  do {
    std::string_view name;
    std::string_view pid;
    Attachment attachment;
    const bool is_object = cursor.object([&](std::string_view key) {
      if (key == "name") return cursor.string(name);
      if (key == "base64") return cursor.string(attachment.base64);
      if (key == "compression") return cursor.string(attachment.compression);
      return cursor.value(key == "pid" ? pid : key);
    });
    if (!is_object) return malformed;
    if (parts == RecordedTrace::Parts::kModules && !name.starts_with(recording::kModulePrefix))
      continue;
    attachment.name = trace::unescaped(name);
    std::from_chars(pid.begin(), pid.end(), attachment.pid);
    const Result<> added = add_attachment(std::move(attachment), trace);
    if (!added) return std::unexpected(added.error());
  } while (cursor.take(','));
  return {};
}

std::vector<std::string> reasons_for_skipping(std::string_view limits, const RecordedTrace& trace) {
  std::set<std::string> reasons;
  for (const Recording& each : trace.recordings)
    reasons.insert(each.skipped.begin(), each.skipped.end());
  trace::JsonCursor cursor(limits);
  std::string_view limit;
  for (bool is_more = cursor.take('['); is_more && cursor.string(limit);
       is_more = cursor.take(',')) {
    if (!limit.starts_with(recording::kLimitPrefix)) continue;
    reasons.insert(trace::unescaped(limit.substr(recording::kLimitPrefix.size())));
  }
  return {reasons.begin(), reasons.end()};
}

}  // namespace

Result<Recording> Recording::scan(std::string name, std::string log) {
  Recording recording{.name = std::move(name),
                      .log = std::make_shared<std::string>(std::move(log))};
  recording::LogReader reader(*recording.log);
  if (const auto problem = reader.check_header()) {
    return failure(fmt::format("cannot read {}: {}", recording.name, *problem));
  }
  bool is_sound = true;
  FailureNotes failures;
  while (const Record* record = is_sound ? reader.next() : nullptr) {
    is_sound = take_note(*record, reader.position(), recording);
    failures.take(*record, reader.position(), recording);
  }
  if (!is_sound || reader.is_damaged()) {
    return failure(fmt::format("{} is damaged near byte {}", recording.name, reader.position()));
  }
  if (recording.ends_in_wasm && recording.ending == Ending::kComplete) {
    recording.ending = Ending::kCutShort;
  }
  return recording;
}

Result<RecordedTrace> RecordedTrace::parse(const TraceText& text, Parts parts) {
  const std::string_view metadata = text.metadata;
  RecordedTrace trace;
  const Result<> added = add_attachments(trace::json_member(metadata, "attachments"), parts, trace);
  if (!added) return std::unexpected(added.error());
  trace.skipped = reasons_for_skipping(trace::json_member(metadata, "limits"), trace);
  for (Recording& recording : trace.recordings) {
    for (const std::string& error : text.uncaught_errors) {
      if (!recording.fatal_call) recording.fatal_call = find_fatal_call(recording, error);
    }
  }
  return trace;
}

Result<RecordedTrace> RecordedTrace::load(const std::string& path, Parts parts) {
  const Result<TraceText> text = TraceText::load(path);
  if (!text) return std::unexpected(text.error());
  return parse(*text, parts).transform_error([&](const Error& error) {
    return Error{path + ": " + error.message};
  });
}

}  // namespace borescope::replay
