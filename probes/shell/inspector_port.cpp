#include "probes/shell/inspector_port.h"

#include <fmt/format.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/http.hpp>
#include <boost/beast/websocket.hpp>
#include <optional>
#include <random>
#include <thread>

#include "core/base/text.h"

namespace borescope::shell {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
using asio::ip::tcp;

class InspectorPort::Server {
 public:
  Server(std::uint16_t port, std::string title, Events events)
      : acceptor_(context_, {asio::ip::address_v4::loopback(), port}),
        title_(std::move(title)),
        events_(std::move(events)) {
    std::random_device random;
    path_ = fmt::format("/{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
    url = fmt::format("ws://127.0.0.1:{}{}", acceptor_.local_endpoint().port(), path_);
    accept();
    thread_ = std::jthread([this] { context_.run(); });
  }
  ~Server() { context_.stop(); }

  void send(std::string message) {
    asio::post(context_, [this, message = std::move(message)] {
      beast::error_code noticed_by_the_reader;
      if (client_) client_->write(asio::buffer(message), noticed_by_the_reader);
    });
  }

  std::string url;

 private:
  struct Visitor {
    tcp::socket socket;
    beast::flat_buffer buffer;
    http::request<http::empty_body> request;
  };

  void accept() {
    acceptor_.async_accept([this](beast::error_code, tcp::socket socket) {
      const auto visitor = std::make_shared<Visitor>(std::move(socket));
      http::async_read(visitor->socket, visitor->buffer, visitor->request,
                       [this, visitor](beast::error_code error, std::size_t) {
                         if (!error) answer(*visitor);
                       });
      accept();
    });
  }

  // A web page can reach loopback, so the path is secret, and is not told to one that comes under
  // a name of its own.
  void answer(Visitor& visitor) {
    const std::string_view host = visitor.request[http::field::host];
    if (!host.starts_with("127.0.0.1:") && !host.starts_with("localhost:")) return;
    beast::error_code error;
    if (visitor.request.target() == path_ && !client_) {
      visitor.socket.set_option(tcp::no_delay(true), error);
      client_.emplace(std::move(visitor.socket)).accept(visitor.request, error);
      return read();
    }
    const bool lists = visitor.request.target().starts_with("/json");
    http::response<http::string_body> response(lists ? http::status::ok : http::status::not_found,
                                               11);
    if (lists) {
      response.body() =
          fmt::format(R"([{{"type":"node","webSocketDebuggerUrl":"{}","title":)", url);
      append_json_string(response.body(), title_);
      response.body() += "}]";
    }
    response.prepare_payload();
    http::write(visitor.socket, response, error);
  }

  void read() {
    client_->async_read(message_, [this](beast::error_code error, std::size_t) {
      std::string text(static_cast<const char*>(message_.data().data()), message_.size());
      message_.clear();
      if (error) {
        client_.reset();
        return events_.on_hang_up();
      }
      events_.on_message(std::move(text));
      read();
    });
  }

  asio::io_context context_;
  tcp::acceptor acceptor_;
  std::optional<beast::websocket::stream<tcp::socket, /*deflateSupported=*/false>> client_;
  beast::flat_buffer message_;
  std::string title_;
  std::string path_;
  Events events_;
  std::jthread thread_;
};

InspectorPort::InspectorPort(std::uint16_t port, const std::string& title, Events events)
    : server_(std::make_unique<Server>(port, title, std::move(events))) {}

InspectorPort::~InspectorPort() = default;

std::string InspectorPort::url() const {
  return server_->url;
}

void InspectorPort::send(std::string message) {
  server_->send(std::move(message));
}

}  // namespace borescope::shell
