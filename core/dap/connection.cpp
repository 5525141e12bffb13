#include "core/dap/connection.h"

#include <fmt/format.h>
#include <unistd.h>

#include "core/prompt/prompt.h"
#include "core/replay/numbers.h"

namespace borescope::dap {
namespace {

constexpr std::size_t kMostHeaderBytes = 1024;
constexpr std::uint64_t kMostMessageBytes = 16 << 20;
constexpr int kDeepestMessage = 100;

std::optional<std::uint64_t> content_length(std::string_view header) {
  constexpr std::string_view kField = "Content-Length:";
  for (const auto part : std::views::split(header, std::string_view("\r\n"))) {
    const std::string_view line(part);
    if (line.starts_with(kField)) {
      return replay::parse_number(replay::trimmed(line.substr(kField.size())));
    }
  }
  return std::nullopt;
}

// Empty for an event or a response.
Result<std::optional<Request>> parse_request(std::string_view text) {
  try {
    // Copying a value recurses into it.
    const Arguments message(Json::parse(text, [](int depth, Json::parse_event_t, Json&) {
      if (depth > kDeepestMessage) throw Refusal{"it is nested too deeply"};
      return true;
    }));
    if (message.text("type") != "request") return std::nullopt;
    const Json* arguments = message.find("arguments");
    return Request{message.integer("seq").value_or(0), message.text("command"),
                   arguments != nullptr ? Arguments(*arguments) : Arguments()};
  } catch (const Refusal& refusal) {
    return failure("a message is malformed: " + refusal.message);
  } catch (const Json::exception& error) {
    return failure(std::string("a message is not JSON: ") + error.what());
  }
}

}  // namespace

bool Connection::receive() {
  std::array<char, 1 << 16> chunk;
  const ssize_t size = TEMP_FAILURE_RETRY(read(input_, chunk.data(), chunk.size()));
  if (size > 0) received_.append(chunk.data(), size);
  return size > 0;
}

Result<std::optional<Request>> Connection::take_request() {
  constexpr std::string_view kBlankLine = "\r\n\r\n";
  while (true) {
    const std::string_view start = std::string_view(received_).substr(0, kMostHeaderBytes);
    const std::size_t header_size = start.find(kBlankLine);
    if (header_size == start.npos && start.size() < kMostHeaderBytes) return std::nullopt;
    const std::optional<std::uint64_t> size = content_length(start.substr(0, header_size));
    if (!size || header_size == start.npos) {
      return failure("the input is not the Debug Adapter Protocol: it has no Content-Length");
    }
    if (*size > kMostMessageBytes) {
      return failure(fmt::format("a message is past the limit of {} bytes", kMostMessageBytes));
    }
    const std::size_t begin = header_size + kBlankLine.size();
    if (received_.size() < begin + *size) return std::nullopt;
    auto request = parse_request(std::string_view(received_).substr(begin, *size));
    received_.erase(0, begin + *size);
    if (!request || *request) return request;
  }
}

void Connection::respond(const Request& request, Json body) {
  send({{"type", "response"},
        {"request_seq", request.number},
        {"command", request.command},
        {"success", true}},
       std::move(body));
}

void Connection::refuse(const Request& request, const std::string& message, bool is_shown) {
  // The editor would take braces in the format itself for variables.
  const Json error = {{"id", 1},
                      {"format", "{reason}"},
                      {"variables", {{"reason", message}}},
                      {"showUser", is_shown}};
  send({{"type", "response"},
        {"request_seq", request.number},
        {"command", request.command},
        {"success", false},
        {"message", message}},
       {{"error", error}});
}

void Connection::send_event(const char* name, Json body) {
  send({{"type", "event"}, {"event", name}}, std::move(body));
}

void Connection::print(const std::string& text, const char* category) {
  send_event("output", {{"category", category}, {"output", text}});
}

void Connection::send(Json message, Json body) {
  if (!body.is_null()) message["body"] = std::move(body);
  const std::scoped_lock lock(sending_);
  message["seq"] = ++sent_count_;
  const std::string content = message.dump(-1, ' ', false, Json::error_handler_t::replace);
  const std::string bytes = fmt::format("Content-Length: {}\r\n\r\n{}", content.size(), content);
  for (std::string_view rest = bytes; !rest.empty();) {
    const ssize_t size = TEMP_FAILURE_RETRY(write(output_, rest.data(), rest.size()));
    if (size < 0) return;  // The editor has gone, and the input ends too.
    rest.remove_prefix(size);
  }
}

}  // namespace borescope::dap
