#include "core/inspector/attach.h"

#include <fmt/format.h>

#include <list>
#include <ranges>

#include "core/inspector/failure.h"
#include "core/inspector/look.h"
#include "core/inspector/node_process.h"

namespace borescope::inspector {
namespace {

// Calls `use` with the subject's targets, while their inspector is open.
Result<> with_targets(const Subject& subject, const Options& options,
                      const std::function<void(const std::vector<Target>&)>& use) {
  const Interruptible interruptible;
  try {
    if (const pid_t* pid = std::get_if<pid_t>(&subject)) {
      const NodeInspector node(*pid, options.tell);
      use({node.target()});
      return {};
    }
    const Address address = Address::parse(std::get<std::string>(subject));
    if (address.path.empty() || address.path.starts_with("/devtools/browser")) {
      use(list_targets(address));
    } else {
      use({{.type = "target", .address = address}});
    }
    return {};
  } catch (const Json::exception& error) {
    return failure(std::string("the inspector's answer is not understood: ") + error.what());
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}

// Looks at many threads. One that cannot be read does not spoil the others.
class Survey {
 public:
  Survey(const Subject& subject, const Options& options, trace::Spool& spool, trace::RunFacts& run)
      : options_(options), spool_(spool), run_(run) {
    if (const pid_t* pid = std::get_if<pid_t>(&subject)) process_ = *pid;
  }

  void take(const std::vector<Target>& targets) {
    if (targets.empty()) throw Failure("it has no target that runs JavaScript");
    for (const Target& target : targets) {
      Client& client = clients_.emplace_back(target);
      if (!succeeds(client.sessions[0].title, [&] { client.find_workers(); })) continue;
      for (const auto [ordinal, session] : client.sessions | std::views::enumerate) {
        threads_.emplace_back(Observer(session, options_, process_), ordinal);
      }
    }
    if (options_.seconds_between_looks) {
      for_each_thread([](Thread& thread) { thread.observer.glance(); });
      idle_for(std::chrono::duration<double>(*options_.seconds_between_looks));
    }
    for_each_thread([&](Thread& thread) {
      const std::string folder = thread.observer.record(spool_, thread.ordinal);
      if (run_.folder.empty()) run_.folder = folder;
    });
    run_.limits.append_range(unread_ | std::views::transform([](const std::string& reason) {
                               return "Left out " + reason + ".";
                             }));
  }

 private:
  struct Thread {
    Observer observer;
    std::size_t ordinal;
  };

  bool succeeds(const std::string& title, const std::function<void()>& step) {
    try {
      step();
      return true;
    } catch (const Refusal& refusal) {
      unread_.push_back(fmt::format("{}: {}", title, refusal.what()));
      return false;
    }
  }

  void for_each_thread(const std::function<void(Thread&)>& step) {
    threads_.remove_if(
        [&](Thread& thread) { return !succeeds(thread.observer.title(), [&] { step(thread); }); });
    // Workers alone would make a process look healthy.
    if (!std::ranges::contains(threads_, 0U, &Thread::ordinal)) throw Failure(unread_.at(0));
  }

  void idle_for(std::chrono::duration<double> time) {
    clients_.front().sessions[0].wait_until([] { return false; },
                                            std::chrono::duration_cast<Clock::duration>(time));
  }

  const Options& options_;
  trace::Spool& spool_;
  trace::RunFacts& run_;
  std::optional<pid_t> process_;
  std::list<Client> clients_;
  std::list<Thread> threads_;
  std::vector<std::string> unread_;
};

}  // namespace

Result<> attach(const Subject& subject, const Options& options, trace::Spool& spool,
                trace::RunFacts& run) {
  return with_targets(subject, options, [&](const auto& targets) {
    Survey(subject, options, spool, run).take(targets);
  });
}

Result<std::vector<ListedTarget>> list(const Subject& subject, const Options& options) {
  std::vector<ListedTarget> listed;
  const Result<> result = with_targets(subject, options, [&](const std::vector<Target>& targets) {
    for (const Target& target : targets) {
      // An inspector that was opened for this is closed again, and its address is of no use.
      const bool lasts = std::holds_alternative<std::string>(subject);
      listed.emplace_back(target.type, target.title, lasts ? target.address.websocket_url() : "");
      Client client(target);
      try {
        client.find_workers();
      } catch (const Refusal& refusal) {
        options.tell(fmt::format("{}: {}", target.title, refusal.what()));
      }
      for (const Session& worker : client.sessions | std::views::drop(1)) {
        listed.emplace_back("worker", worker.title);
      }
    }
  });
  if (!result) return std::unexpected(result.error());
  return listed;
}

}  // namespace borescope::inspector
