#include "core/inspector/socket.h"

#include <fmt/format.h>

#include <boost/asio/connect.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <charconv>

#include "core/inspector/failure.h"

namespace borescope::inspector {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using asio::ip::tcp;
using namespace std::chrono_literals;

constexpr auto kGreetingTime = 10s;
constexpr std::size_t kMaxMessageBytes = 512 << 20;

// Runs one operation at a time, in slices between which a signal can be noticed.
class Operations {
 public:
  auto on_done() {
    result_.reset();
    pending = true;
    return [this](beast::error_code error, const auto&...) { result_ = error; };
  }

  // False if it is still pending at `deadline`.
  bool wait(Clock::time_point deadline, const std::string& what) {
    for (context.restart(); !result_; context.run_one_for(50ms)) {
      Interruptible::check();
      if (Clock::now() >= deadline) return false;
    }
    pending = false;
    if (*result_) throw Failure(what + ": " + result_->message());
    return true;
  }

  void finish(const std::string& what) {
    if (!wait(Clock::now() + kGreetingTime, what)) throw Failure(what + ": it does not answer");
  }

  asio::io_context context;
  bool pending = false;

 private:
  std::optional<beast::error_code> result_;
};

// Returns the value for a Host header. Inspectors accept an IP address there, and no name.
std::string connect(Operations& operations, tcp::socket& socket, const Address& address) {
  const std::string what = "cannot connect to " + address.authority();
  beast::error_code error;
  const auto found = tcp::resolver(operations.context).resolve(address.host, address.port, error);
  if (error) throw Failure(what + ": " + error.message());
  asio::async_connect(socket, found, operations.on_done());
  operations.finish(what);
  socket.set_option(tcp::no_delay(true));
  return Address{socket.remote_endpoint().address().to_string(), address.port}.authority();
}

}  // namespace

Address Address::parse(std::string_view text) {
  std::string_view rest = text;
  const std::size_t scheme_end = rest.find("://");
  const std::string_view scheme = scheme_end == rest.npos ? "http" : rest.substr(0, scheme_end);
  if (scheme != "http" && scheme != "ws") {
    throw Failure(fmt::format("{} is not a ws:// or an http:// address", text));
  }
  if (scheme_end != rest.npos) rest.remove_prefix(scheme_end + 3);
  const std::string_view authority = rest.substr(0, rest.find('/'));
  const std::size_t colon = authority.rfind(':');
  const std::string_view port = colon == rest.npos ? "" : authority.substr(colon + 1);
  std::uint16_t number = 0;
  const auto [end, error] = std::from_chars(port.data(), port.data() + port.size(), number);
  if (error != std::errc() || end != port.data() + port.size() || number == 0) {
    throw Failure(fmt::format("{} is neither a pid nor an address such as localhost:9229", text));
  }
  std::string_view host = authority.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string_view path = rest.substr(authority.size());
  return {std::string(host.empty() ? "localhost" : host), std::string(port),
          std::string(scheme == "ws" && path != "/" ? path : "")};
}

std::string Address::authority() const {
  return host.contains(':') ? fmt::format("[{}]:{}", host, port) : host + ":" + port;
}

std::string http_get(const Address& address) {
  namespace http = beast::http;
  // Declared first, since an operation that was given up on still points at them.
  http::request<http::empty_body> request(http::verb::get, address.path, 11);
  http::response<http::string_body> response;
  beast::flat_buffer buffer;
  Operations operations;
  tcp::socket socket(operations.context);
  request.set(http::field::host, connect(operations, socket, address));
  const std::string what = address.authority() + " is not an inspector";
  beast::error_code error;
  http::write(socket, request, error);
  http::async_read(socket, buffer, response, operations.on_done());
  operations.finish(what);
  if (response.result() != http::status::ok) {
    throw Failure(fmt::format("{}: it answers with status {}", what, response.result_int()));
  }
  return std::move(response.body());
}

struct WebSocket::State {
  beast::flat_buffer buffer;
  Operations operations;
  beast::websocket::stream<tcp::socket, /*deflateSupported=*/false> stream{operations.context};
  std::string lost;
};

WebSocket::WebSocket(const Address& address) : state_(std::make_unique<State>()) {
  auto& [buffer, operations, stream, lost] = *state_;
  const std::string host = connect(operations, stream.next_layer(), address);
  stream.read_message_max(kMaxMessageBytes);
  stream.auto_fragment(false);  // Node's inspector takes only whole messages.
  stream.async_handshake(host, address.path, operations.on_done());
  operations.finish("there is no target " + address.websocket_url());
  lost = "lost the connection to " + address.authority();
}

WebSocket::~WebSocket() = default;

void WebSocket::send(const std::string& text) {
  beast::error_code error;
  state_->stream.write(asio::buffer(text), error);
  if (error) throw Failure(state_->lost + ": " + error.message());
}

std::optional<std::string> WebSocket::receive(Clock::time_point deadline) {
  auto& [buffer, operations, stream, lost] = *state_;
  if (!operations.pending) stream.async_read(buffer, operations.on_done());
  if (!operations.wait(deadline, lost)) return {};
  std::string text(static_cast<const char*>(buffer.data().data()), buffer.size());
  buffer.clear();
  return text;
}

}  // namespace borescope::inspector
