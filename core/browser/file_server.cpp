#include "core/browser/file_server.h"

#include <sys/socket.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core.hpp>
#include <boost/beast/http.hpp>
#include <list>
#include <map>
#include <thread>

#include "core/base/url.h"

namespace borescope::browser {
namespace {

namespace fs = std::filesystem;
namespace http = boost::beast::http;
using boost::asio::ip::tcp;
using boost::beast::error_code;

std::string_view type_of(const fs::path& file) {
  static const std::map<std::string, std::string_view> kTypes = {
      {".html", "text/html"},
      {".htm", "text/html"},
      {".js", "text/javascript"},
      {".mjs", "text/javascript"},
      {".cjs", "text/javascript"},
      {".css", "text/css"},
      {".wasm", "application/wasm"},
      {".json", "application/json"},
      {".map", "application/json"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".txt", "text/plain"},
      {".xml", "application/xml"},
      {".xhtml", "application/xhtml+xml"}};
  std::string extension = file.extension();
  for (char& letter : extension)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto found = kTypes.find(extension);
  return found == kTypes.end() ? "application/octet-stream" : found->second;
}

// No `..` leads out of the folder.
fs::path file_for(const fs::path& folder, std::string_view target) {
  const std::string decoded = without_percent_escapes(target.substr(0, target.find('?')));
  if (!decoded.starts_with('/') || decoded.contains('\0')) return {};
  const fs::path file = folder / fs::path(decoded).lexically_normal().relative_path();
  std::error_code ignored;
  return fs::is_directory(file, ignored) ? file / "index.html" : file;
}

void serve(tcp::socket& socket, const fs::path& folder, const std::string& port) {
  boost::beast::flat_buffer buffer;
  for (error_code error; !error;) {
    http::request<http::string_body> request;
    http::read(socket, buffer, request, error);
    if (error) break;
    // Another name is that of a site which has been made to point here.
    const std::string_view host = request[http::field::host];
    const bool is_ours = host == "127.0.0.1:" + port || host == "localhost:" + port;
    const fs::path file = is_ours ? file_for(folder, request.target()) : fs::path();
    http::response<http::file_body> response(http::status::ok, request.version());
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      response.body().open(file.c_str(), boost::beast::file_mode::scan, error);
    }
    if (!response.body().is_open()) {
      // The browser asks for an icon by itself, and would report that there is none.
      const bool is_icon = request.target() == "/favicon.ico";
      http::response<http::empty_body> refusal(
          is_icon ? http::status::no_content : http::status::not_found, request.version());
      refusal.prepare_payload();
      http::write(socket, refusal, error);
      continue;
    }
    response.set(http::field::content_type, type_of(file));
    // Unlike COOP and COEP, this leaves a page's frames and pop-ups alone.
    response.set("Document-Isolation-Policy", "isolate-and-credentialless");
    response.prepare_payload();
    http::response_serializer<http::file_body> serializer(response);
    request.method() == http::verb::head ? http::write_header(socket, serializer, error)
                                         : http::write(socket, serializer, error);
  }
  shutdown(socket.native_handle(), SHUT_RDWR);
}

}  // namespace

struct FileServer::State {
  struct Connection {
    tcp::socket socket;
    std::jthread thread;
  };

  boost::asio::io_context context;
  tcp::acceptor acceptor{context, {boost::asio::ip::address_v4::loopback(), 0}};
  std::string port = std::to_string(acceptor.local_endpoint().port());
  std::list<Connection> connections;
  std::jthread listener;
};

FileServer::FileServer(const fs::path& folder) : state_(std::make_unique<State>()) {
  fcntl(state_->acceptor.native_handle(), F_SETFD, FD_CLOEXEC);
  state_->listener = std::jthread([&state = *state_, folder] {
    for (error_code error;;) {
      tcp::socket socket = state.acceptor.accept(error);
      if (error == boost::asio::error::interrupted) continue;
      if (error) return;
      socket.set_option(tcp::no_delay(true), error);
      State::Connection& added = state.connections.emplace_back(std::move(socket));
      added.thread = std::jthread(serve, std::ref(added.socket), folder, state.port);
    }
  });
}

// A thread that waits on a socket wakes when that is shut down.
FileServer::~FileServer() {
  shutdown(state_->acceptor.native_handle(), SHUT_RDWR);
  state_->listener.join();
  for (State::Connection& each : state_->connections)
    shutdown(each.socket.native_handle(), SHUT_RDWR);
}

std::string FileServer::url_of(const std::string& name) const {
  return "http://127.0.0.1:" + state_->port + "/" + with_percent_escapes(name);
}

}  // namespace borescope::browser
