// One thread talks to the editor. What may take long is a job on another, which has the session to
// itself meanwhile, so that pause, cancel and disconnect are always heard.

#include "core/dap/server.h"

#include <poll.h>

#include "core/base/text.h"
#include "core/dap/capabilities.h"
#include "core/dap/debuggee.h"
#include "core/dap/job.h"
#include "core/dap/launch.h"
#include "core/dap/relay.h"

namespace borescope::dap {
namespace {

using Clock = std::chrono::steady_clock;
using replay::Direction;
using replay::Session;
using replay::Stop;

constexpr std::chrono::milliseconds kBetweenReports(500);

const std::map<std::string_view, Json (Debuggee::*)(const Arguments&)> kQueries = {
    {"stackTrace", &Debuggee::stack_trace},
    {"scopes", &Debuggee::scopes},
    {"variables", &Debuggee::variables},
    {"evaluate", &Debuggee::evaluate},
    {"exceptionInfo", &Debuggee::exception_info},
    {"dataBreakpointInfo", &Debuggee::data_breakpoint_info},
    {"source", &Debuggee::source},
    {"readMemory", &Debuggee::read_memory},
    {"disassemble", &Debuggee::disassemble}};

const std::map<std::string_view, Json (Breakpoints::*)(const Arguments&)> kSetters = {
    {"setBreakpoints", &Breakpoints::set_in_source},
    {"setFunctionBreakpoints", &Breakpoints::set_on_functions},
    {"setInstructionBreakpoints", &Breakpoints::set_on_instructions},
    {"setDataBreakpoints", &Breakpoints::set_on_data},
    {"setExceptionBreakpoints", &Breakpoints::set_on_exceptions}};

struct Step {
  Direction direction;
  Stop (Session::*by_line)(Direction);
  Stop (*by_instruction)(Session&, Direction) = nullptr;
};
constexpr auto kInto = [](Session& session, Direction way) {
  return session.step_instruction(way);
};
constexpr auto kOver = [](Session& session, Direction way) {
  return session.next_instruction(way);
};
const std::map<std::string_view, Step> kSteps = {
    {"continue", {Direction::kForward, &Session::resume}},
    {"reverseContinue", {Direction::kBackward, &Session::resume}},
    {"next", {Direction::kForward, &Session::next_line, kOver}},
    {"stepBack", {Direction::kBackward, &Session::next_line, kOver}},
    {"stepIn", {Direction::kForward, &Session::step_line, kInto}},
    {"stepOut", {Direction::kForward, &Session::finish}}};

struct Movement {
  std::function<Stop(Session&)> make;
  const char* reason = "step";
  Direction direction = Direction::kForward;
  bool is_continue = false;  // It can go on from wherever it was interrupted.
  std::uint64_t origin = 0;
  Stop stop;
};

class Server {
 public:
  Server(int input, int output)
      : connection_(input, output),
        output_(connection_, "stdout"),
        errors_(connection_, "stderr") {}
  Server(const Server&) = delete;
  ~Server() { abandon_job(); }

  Result<> run() {
    while (!has_disconnected_) {
      if (!wait_for_input()) continue;
      if (!connection_.receive()) break;
      while (!has_disconnected_) {
        const Result<std::optional<Request>> request = connection_.take_request();
        if (!request) return std::unexpected(request.error());
        if (!*request) break;
        serve(**request);
      }
    }
    return {};
  }

 private:
  enum class Work : std::uint8_t { kOpening, kMovement, kConsole };

  // Sees to the program's output and to the job meanwhile.
  bool wait_for_input() {
    std::array<pollfd, 4> files = {{{connection_.input(), POLLIN},
                                    {job_ ? job_->end() : -1, POLLIN},
                                    {output_.reading_end(), POLLIN},
                                    {errors_.reading_end(), POLLIN}}};
    poll(files.data(), files.size(), job_ ? static_cast<int>(kBetweenReports.count()) : -1);
    flush_output();
    if (files[1].revents != 0) finish_job();
    if (job_ && Clock::now() >= next_report_) report_progress();
    return files[0].revents != 0;
  }

  void flush_output() {
    output_.flush();
    errors_.flush();
  }

  // Answers with an error if `work` throws one.
  void guarded(const Request& request, const std::function<void()>& work) {
    const bool is_shown = request.command == "launch" || request.command == "attach";
    try {
      work();
    } catch (const Refusal& refusal) {
      connection_.refuse(request, printable(refusal.message), is_shown);
    } catch (const replay::ValueFault& fault) {
      connection_.refuse(request, printable(fault.message), is_shown);
    } catch (const std::exception& error) {
      connection_.refuse(request, printable(error.what()), is_shown);
    }
  }

  void serve(const Request& request) {
    guarded(request, [&] {
      if (request.command == "threads") {
        const Json thread = {{"id", kThreadId}, {"name", "Wasm"}};
        return connection_.respond(request, {{"threads", Json::array({thread})}});
      }
      if (request.command == "pause") return pause(request);
      if (request.command == "cancel") return cancel(request);
      if (request.command == "disconnect") return disconnect(request);
      if (!job_) return serve_at_rest(request);
      if (work_ != Work::kMovement) return waiting_.push_back(request);
      if (!kSetters.contains(request.command)) throw Refusal{"notStopped"};
      serve_in_between(request);
    });
  }

  void serve_at_rest(const Request& request) {
    const auto& [number, command, arguments] = request;
    if (command == "initialize") return initialize(request);
    if (command == "launch") return launch(request);
    if (command == "configurationDone") return begin(request);
    if (command == "evaluate" && arguments.text("context") == "repl") return execute(request);
    if (const auto query = kQueries.find(command); query != kQueries.end()) {
      return connection_.respond(request, (debuggee().*query->second)(arguments));
    }
    if (const auto setter = kSetters.find(command); setter != kSetters.end()) {
      return connection_.respond(request, (debuggee().breakpoints().*setter->second)(arguments));
    }
    if (const auto step = kSteps.find(command); step != kSteps.end()) {
      return take_step(request, step->second);
    }
    throw Refusal{command == "attach" ? "Borescope debugs recordings: use a launch configuration"
                                      : "Borescope does not offer " + command};
  }

  Debuggee& debuggee() {
    if (!debuggee_) throw Refusal{"no program has been launched"};
    return *debuggee_;
  }

  void initialize(const Request& request) {
    const Arguments& client = request.arguments;
    if (const std::string format = client.text("pathFormat"); !format.empty() && format != "path") {
      throw Refusal{"files must be named by path, and not by " + format};
    }
    numbering_ = {client.flag("linesStartAt1", true), client.flag("columnsStartAt1", true)};
    reports_progress_ = client.flag("supportsProgressReporting");
    connection_.respond(request, Json::parse(kCapabilities));
  }

  void launch(const Request& request) {
    if (debuggee_) throw Refusal{"a session has one program"};
    launch_.emplace(request.arguments);
    start_job(Work::kOpening, request, [this] {
      debuggee_ = std::make_unique<Debuggee>(
          needed(launch_->open(output_.writing_end(), errors_.writing_end())),
          launch_->source_files(), numbering_, connection_);
    });
  }

  void finish_launch() {
    replay::Debugger& debugger = debuggee_->session().debugger();
    for (const std::string& note : debugger.program().notes) {
      connection_.print("Note: " + printable(note) + "\n");
    }
    debugger.log_to([this](const std::string& message) {
      flush_output();
      connection_.print(message + "\n");
    });
    connection_.respond(job_request_);
    connection_.send_event("initialized");
  }

  // To the step that was asked for, or to the first breakpoint, or to the failure.
  void begin(const Request& request) {
    Session& session = debuggee().session();
    connection_.respond(request);
    if (std::exchange(has_begun_, true)) return;
    const replay::Program& program = session.debugger().program();
    std::optional<std::uint64_t> step = launch_->first_step();
    if (!step) step = program.first_step;
    if (launch_->only_runs()) step = interp::Thread::kNoLimit;
    if (step) return move({[step](Session& it) { return it.go_to(*step); }, "entry"});
    if (program.opens_at_trap && session.points().all().empty()) {
      return move({&Session::go_to_opening, "entry"});
    }
    move({.make = &Session::start, .is_continue = true});
  }

  void take_step(const Request& request, const Step& step) {
    const bool has_ended = debuggee().session().debugger().thread().has_ended();
    const bool is_continue = request.command == "continue";
    const bool is_fine = request.arguments.text("granularity") == "instruction";
    connection_.respond(request, is_continue ? Json{{"allThreadsContinued", true}} : Json());
    if (is_continue && has_ended) return announce_exit();
    const auto make = [this, step, is_fine](Session& session) {
      debuggee_->focus();
      return is_fine && step.by_instruction != nullptr
                 ? step.by_instruction(session, step.direction)
                 : (session.*step.by_line)(step.direction);
    };
    move({.make = make, .direction = step.direction, .is_continue = is_continue});
  }

  void move(Movement movement) {
    movement_ = std::move(movement);
    movement_.origin = debuggee_->session().debugger().step();
    start_job(Work::kMovement, {},
              [this] { movement_.stop = movement_.make(debuggee_->session()); });
  }

  // Breakpoints can change while the run moves, since it may never end without one.
  void serve_in_between(const Request& request) {
    halt_job();
    if (movement_.stop.reason != interp::StopReason::kInterrupted) {
      finish_job();
      return serve_at_rest(request);
    }
    guarded(request, [&] { serve_at_rest(request); });
    job_.emplace([this] {
      Session& session = debuggee_->session();
      movement_.stop = movement_.is_continue ? session.resume(Direction::kForward)
                                             : session.go_to(movement_.origin);
      if (!movement_.is_continue && movement_.stop.reason != interp::StopReason::kInterrupted) {
        movement_.stop = movement_.make(session);
      }
    });
  }

  void finish_movement() {
    const bool was_paused = movement_.stop.reason == interp::StopReason::kInterrupted;
    if (launch_->only_runs() && !was_paused) return announce_exit();
    debuggee_->announce(movement_.stop, movement_.direction, movement_.reason);
  }

  void announce_exit() {
    const replay::Failure* failed = debuggee_->session().failure();
    if (failed != nullptr && launch_->only_runs()) {
      connection_.print(failed->kind + ": " + printable(failed->message) + "\n");
    }
    connection_.send_event("exited", {{"exitCode", failed != nullptr ? 1 : 0}});
    connection_.send_event("terminated");
  }

  void execute(const Request& request) {
    Debuggee& target = debuggee();
    start_job(Work::kConsole, request,
              [this, &target] { console_answer_ = target.execute(job_request_.arguments); });
  }

  void start_job(Work kind, Request request, std::function<void()> work) {
    work_ = kind;
    job_request_ = std::move(request);
    is_cancelled_ = false;
    has_reported_ = false;
    next_report_ = Clock::now() + kBetweenReports;
    job_.emplace(std::move(work));
  }

  void report_progress() {
    next_report_ = Clock::now() + kBetweenReports;
    const bool is_first = !std::exchange(has_reported_, true);
    if (is_first) ++progress_count_;
    // Which gives the user a button to pause with.
    if (is_first && work_ == Work::kConsole) debuggee_->announce_running();
    if (!reports_progress_) return;
    Json body = {{"progressId", progress_id()}};
    const bool is_opening = work_ == Work::kOpening;
    if (!is_opening) {
      body["message"] = fmt::format("step {}", debuggee_->session().debugger().progress());
    } else if (launch_->records()) {
      body["message"] = "cancel to stop the program and open what it has done";
    }
    if (is_first) {
      body["title"] = !is_opening ? "Running" : launch_->records() ? "Recording" : "Opening";
      body["cancellable"] = !is_opening || launch_->records();
    }
    connection_.send_event(is_first ? "progressStart" : "progressUpdate", std::move(body));
  }

  std::string progress_id() const { return std::to_string(progress_count_); }

  // A movement clears the request as it begins, and may be waiting to write to a full pipe.
  void halt_job() {
    do {
      if (work_ == Work::kOpening) launch_->abandon();
      if (work_ != Work::kOpening) debuggee_->session().debugger().interrupt();
      flush_output();
    } while (!job_->ends_within(std::chrono::milliseconds(1)));
  }

  void abandon_job() {
    if (job_) halt_job();
    job_.reset();
  }

  void finish_job() {
    const std::shared_future<void> outcome = job_->outcome();
    job_.reset();
    flush_output();
    if (has_reported_ && reports_progress_) {
      connection_.send_event("progressEnd", {{"progressId", progress_id()}});
    }
    if (work_ == Work::kMovement) {
      outcome.get();
      return finish_movement();
    }
    guarded(job_request_, [&] {
      if (is_cancelled_) return connection_.refuse(job_request_, "cancelled");
      outcome.get();
      if (work_ == Work::kOpening) return finish_launch();
      connection_.respond(job_request_, std::move(console_answer_));
    });
    if (work_ == Work::kOpening && is_cancelled_) debuggee_.reset();
    if (work_ == Work::kConsole) debuggee_->announce_changes(has_reported_);
    if (work_ == Work::kConsole && debuggee_->has_quit()) connection_.send_event("terminated");
    for (const Request& request : std::exchange(waiting_, {})) serve(request);
  }

  void stop_job() {
    if (!job_) return;
    if (work_ == Work::kOpening) return launch_->stop_command();
    halt_job();
    finish_job();
  }

  void pause(const Request& request) {
    connection_.respond(request);
    stop_job();
  }

  void cancel(const Request& request) {
    const std::optional<std::int64_t> number = request.arguments.integer("requestId");
    const std::string progress = request.arguments.text("progressId");
    connection_.respond(request);
    std::erase_if(waiting_, [&](const Request& each) {
      if (each.number == number) connection_.refuse(each, "cancelled");
      return each.number == number;
    });
    if (job_ && work_ != Work::kMovement && job_request_.number == number) {
      is_cancelled_ = true;
      halt_job();
      finish_job();
    } else if (has_reported_ && progress == progress_id()) {
      stop_job();
    }
  }

  void disconnect(const Request& request) {
    if (job_ && work_ != Work::kMovement) waiting_.push_back(job_request_);
    abandon_job();
    for (const Request& each : waiting_) connection_.refuse(each, "cancelled");
    connection_.respond(request);
    has_disconnected_ = true;
  }

  Connection connection_;
  Relay output_;
  Relay errors_;
  Numbering numbering_;
  bool reports_progress_ = false;
  std::optional<Launch> launch_;
  std::unique_ptr<Debuggee> debuggee_;
  bool has_begun_ = false;
  bool has_disconnected_ = false;

  std::optional<Job> job_;
  Work work_ = Work::kOpening;
  Request job_request_;  // Still to be answered, except by a movement.
  Movement movement_;
  Json console_answer_;
  std::vector<Request> waiting_;  // For the job to end.
  bool is_cancelled_ = false;
  bool has_reported_ = false;
  Clock::time_point next_report_;
  std::uint64_t progress_count_ = 0;
};

}  // namespace

Result<> serve(int input, int output) {
  return Server(input, output).run();
}

}  // namespace borescope::dap
