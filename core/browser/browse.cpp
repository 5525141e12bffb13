#include "core/browser/browse.h"

#include <fmt/format.h>

#include <filesystem>

#include "core/base/url.h"
#include "core/browser/chromium.h"
#include "core/browser/file_server.h"
#include "core/browser/threads.h"
#include "core/browser/timeline.h"
#include "core/inspector/failure.h"
#include "core/record/clock.h"

namespace borescope::browser {
namespace {

namespace fs = std::filesystem;
using inspector::Failure;
using inspector::Interruption;
using inspector::Json;
using namespace std::chrono_literals;

constexpr int kExitTimeout = 124;

// The URL to open, with the server that it may need.
struct Site {
  explicit Site(const std::string& page) : url(page) {
    std::error_code ignored;
    const std::size_t query = fs::exists(page, ignored) ? page.npos : page.find_first_of("?#");
    fs::path file = page.substr(0, query);
    if (fs::is_directory(file, ignored)) file /= "index.html";
    if (fs::is_regular_file(file, ignored)) {
      url = server.emplace(fs::absolute(file).parent_path()).url_of(file.filename());
      if (query != page.npos) url += page.substr(query);
    } else if (page.starts_with("localhost:") || page.starts_with("127.0.0.1:")) {
      url = "http://" + page;
    } else if (!has_scheme(page)) {
      throw Failure(file.string() + " is neither a file nor a URL such as http://localhost:8080/");
    }
  }

  std::string url;
  std::optional<FileServer> server;
};

class Visit {
 public:
  Visit(const Options& options, trace::Spool& spool)
      : options_(options),
        spool_(spool),
        site_(options.page),
        chromium_(options.is_headed),
        client_({.type = "browser", .address = chromium_.address()}),
        browser_(client_.sessions[0]),
        engine_(browser_.call("Browser.getVersion")),
        timeline_(browser_, options.timeline_bytes),
        threads_(client_, options.records_wasm, options.command.empty()) {}

  trace::RunFacts run() {
    follow();
    const bool is_alive = attempt("The end of the run", [&] {
      threads_.finish_recording();
      if (!timeline_.finish(spool_))
        facts_.limits.emplace_back("Chromium dropped some of the timeline's events.");
    });
    add_what_was_sent();
    if (is_alive && options_.heaps.snapshot_limit_bytes != 0)
      attempt("The heaps", [&] { read_waits(); });
    for (inspector::Session& session : client_.sessions) session.listeners.clear();
    command_.reset();
    attempt("", [&] { browser_.post("Browser.close"); });
    chromium_.status(3s);
    return std::move(facts_);
  }

 private:
  void end(const char* ending, int status) {
    facts_.ending = ending;
    facts_.status = status;
  }

  void follow() {
    const auto start = inspector::Clock::now();
    inspector::Session& page = threads_.page().session;
    std::optional<int> opening = page.post("Page.navigate", {{"url", site_.url}});
    std::string problem;
    try {
      while (facts_.ending == "unknown" && problem.empty()) {
        threads_.serve(20ms);
        if (const auto opened =
                opening && !page.has_ended() ? page.await(*opening, {}) : std::nullopt) {
          opening.reset();
          problem = opened->value("errorText", "");
          if (problem.empty()) start_command();
        }
        look_for_end(inspector::Clock::now() - start);
      }
    } catch (const Interruption& interruption) {
      end("interrupted", 128 + interruption.signal);
    } catch (const inspector::Refusal& refusal) {
      problem = refusal.what();
    } catch (const Failure&) {
      // Its last window was closed, or else it died.
      const std::optional<int> status = chromium_.status(3s);
      if (!status) throw;
      end(*status == 0 ? "exit" : "killed", *status);
    }
    if (!problem.empty()) throw Failure("cannot open " + options_.page + ": " + problem);
  }

  void start_command() {
    if (options_.command.empty()) return;
    setenv(kAddressVariable, chromium_.address().websocket_url().c_str(), 1);
    setenv("BORESCOPE_PAGE_URL", site_.url.c_str(), 1);
    command_.emplace(options_.command);
  }

  void look_for_end(std::chrono::duration<double> elapsed) {
    if (command_) {
      if (const std::optional<int> status = command_->status()) return end("exit", *status);
    } else if (threads_.page_crash_status) {
      return end("killed", *threads_.page_crash_status);
    } else if (threads_.is_page_closing || threads_.page().session.has_ended()) {
      return end("exit", 0);
    }
    if (elapsed.count() > options_.timeout_seconds.value_or(HUGE_VAL)) end("timeout", kExitTimeout);
  }

  // What has been logged is kept, whatever becomes of the browser and however often Ctrl-C comes.
  bool attempt(std::string_view what, const std::function<void()>& work) {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      if (!what.empty())
        facts_.limits.push_back(fmt::format("{} could not be read: {}.", what, error.what()));
      return false;
    }
  }

  void add_what_was_sent() {
    const auto locate = std::bind_front(&Timeline::thread_of, &timeline_);
    threads_.recorder.add_to(spool_, locate);
    for (const auto& [number, time, line] : threads_.said) {
      using enum ConsoleLine::Kind;
      const auto [pid, tid] = locate(number, time);
      spool_.add_finished(line.kind >= kUncaught ? "script.error" : "console.message",
                          {.start = time, .end = time, .pid = pid, .tid = tid},
                          {line.kind == kError || line.kind == kUnhandledRejection},
                          line.text.substr(0, record::kMaxTextBytes));
    }
    std::set<std::uint32_t> named;
    for (const Threads::Thread& thread : threads_.all) {
      const std::uint32_t pid = locate(thread.number, UINT64_MAX).pid;
      if (!named.insert(pid).second) continue;
      spool_.add("processes", {.pid = pid, .tid = pid},
                 {spool_.add_string(thread.url),
                  spool_.add_string("V8 " + engine_.value("jsVersion", ""))});
    }
    for (const std::string& url : threads_.crashed) {
      facts_.limits.push_back("The tab of " + url +
                              " crashed, and has only what it had sent by then.");
    }
  }

  void read_waits() {
    for (std::size_t number = 0, count = threads_.all.size(); number < count; ++number) {
      Threads::Thread& thread = threads_.all[number];
      if (thread.session.has_ended() || (thread.url == "about:blank" && count > 1)) continue;
      thread.session.title = thread.url;
      try {
        inspector::Observer(thread.session, options_.heaps)
            .record(spool_, thread.type.ends_with("worker") ? number : 0,
                    timeline_.thread_of(number, UINT64_MAX));
      } catch (const inspector::Refusal& refusal) {
        if (!thread.session.has_ended())
          facts_.limits.push_back(fmt::format("Left out {}: {}.", thread.url, refusal.what()));
      }
    }
  }

  const Options& options_;
  trace::Spool& spool_;
  Site site_;
  Chromium chromium_;
  inspector::Client client_;
  inspector::Session& browser_;
  Json engine_;
  Timeline timeline_;
  Threads threads_;
  std::optional<Process> command_;
  trace::RunFacts facts_;
};

}  // namespace

Result<trace::RunFacts> browse(const Options& options, trace::Spool& spool) {
  if (!options.command.empty() && !find_program(options.command[0])) {
    return failure("cannot run " + options.command[0] + ": there is no such program");
  }
  const inspector::Interruptible interruptible;
  try {
    return Visit(options, spool).run();
  } catch (const Json::exception& error) {
    return failure(std::string("the browser's answer is not understood: ") + error.what());
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}

}  // namespace borescope::browser
