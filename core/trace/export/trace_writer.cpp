#include "core/trace/export/trace_writer.h"

#include <fmt/format.h>

#include <utility>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/trace/export/attachment.h"

namespace borescope::trace {
namespace {

constexpr std::size_t kBufferBytes = 64 << 10;
constexpr std::size_t kLeastCompressedBytes = 2 << 10;

void append_member(std::string& json, std::string_view key, std::uint64_t number) {
  const fmt::format_int digits(number);
  json.append(key).append(digits.data(), digits.size());
}

}  // namespace

void append_microseconds(std::string& json, std::uint64_t nanoseconds) {
  append_member(json, "", nanoseconds / 1000);
  json += '.';
  for (std::uint64_t unit = 100; unit != 0; unit /= 10) {
    json += static_cast<char>('0' + nanoseconds / unit % 10);
  }
}

TraceWriter::TraceWriter(Sink sink) : sink_(std::move(sink)), buffer_(R"({"traceEvents":[)") {}

void TraceWriter::name_process(std::uint32_t pid, std::string_view name) {
  write_name("process_name", pid, pid, name);
}

void TraceWriter::name_thread(std::uint32_t pid, std::uint32_t tid, std::string_view name) {
  write_name("thread_name", pid, tid, name);
}

void TraceWriter::write_name(std::string_view kind, std::uint32_t pid, std::uint32_t tid,
                             std::string_view name) {
  std::string args = R"("name":)";
  append_json_string(args, name);
  write(
      {.name = kind, .category = "__metadata", .phase = 'M', .pid = pid, .tid = tid, .args = args});
}

void TraceWriter::write(const Event& event) {
  buffer_ += std::exchange(list_is_empty_, false) ? "\n{\"name\":" : ",\n{\"name\":";
  append_json_string(buffer_, event.name);
  buffer_ += R"(,"cat":)";
  append_json_string(buffer_, event.category);
  buffer_.append(R"(,"ph":")").append(1, event.phase).append(R"(","ts":)");
  append_microseconds(buffer_, event.start);
  if (event.phase == 'X') append_microseconds(buffer_.append(R"(,"dur":)"), event.duration);
  append_member(buffer_, R"(,"pid":)", event.pid);
  append_member(buffer_, R"(,"tid":)", event.tid);
  if (event.id != 0) append_member(buffer_, R"(,"id":)", event.id);
  if (event.phase == 'f') buffer_ += R"(,"bp":"e")";
  if (event.phase == 'i') buffer_ += R"(,"s":"t")";
  buffer_.append(R"(,"args":{)").append(event.args).append("}}");
  flush_if_full();
}

void TraceWriter::begin_metadata(const std::vector<std::string>& limits,
                                 std::uint64_t dropped_events) {
  buffer_ += "\n],\n\"displayTimeUnit\":\"ms\",\n\"metadata\":{\"borescope\":{\n";
  const std::size_t start = buffer_.size();
  append_member(buffer_, R"("format_version":)", kWrittenFormatVersion);
  buffer_ += ",\n\"limits\":[";
  for (const std::string& limit : limits) {
    if (&limit != limits.data()) buffer_ += ',';
    append_json_string(buffer_, limit);
  }
  append_member(buffer_, "],\n\"dropped_events\":", dropped_events);
  if (!metadata_.empty()) metadata_.append(buffer_, start);
  buffer_ += ",\n\"written_by\":\"borescope " BORESCOPE_VERSION "\",\n\"attachments\":[";
  list_is_empty_ = true;
  in_attachments_ = true;
}

void TraceWriter::attach(std::string_view name, std::uint32_t pid, std::string_view bytes) {
  buffer_ += std::exchange(list_is_empty_, false) ? "\n{\"name\":" : ",\n{\"name\":";
  append_json_string(buffer_, name);
  append_member(buffer_, R"(,"pid":)", pid);
  std::string packed;
  if (bytes.size() >= kLeastCompressedBytes) {
    bytes = packed = compress_attachment(bytes);
    append_json_string(buffer_.append(R"(,"compression":)"), kAttachmentCompression);
  }
  buffer_ += R"(,"base64":")";
  constexpr std::size_t kPieceBytes = 3 * kBufferBytes;  // Whole groups, so that pieces join.
  for (std::size_t done = 0; done < bytes.size(); done += kPieceBytes) {
    append(to_base64(bytes.substr(done, kPieceBytes)));
  }
  buffer_ += "\"}";
}

void TraceWriter::end_attachments() {
  if (std::exchange(in_attachments_, false)) buffer_ += ']';
}

void TraceWriter::begin_member(std::string_view key) {
  end_attachments();
  std::string head = ",\n";
  append_json_string(head, key);
  append(head + ':');
}

void TraceWriter::append(std::string_view json) {
  if (!metadata_.empty() && !in_attachments_) metadata_ += json;
  buffer_ += json;
  flush_if_full();
}

void TraceWriter::finish() {
  end_attachments();
  sink_(buffer_.append("\n}}}\n"));
  buffer_.clear();
}

void TraceWriter::flush_if_full() {
  if (buffer_.size() < kBufferBytes) return;
  sink_(buffer_);
  buffer_.clear();
}

}  // namespace borescope::trace
