#include "core/browser/recorder_link.h"

#include <fmt/format.h>

#include "core/base/base64.h"
#include "core/record/clock.h"
#include "core/recording/host_log.h"

namespace borescope::browser {
namespace {

using inspector::Json;

constexpr std::uint64_t kIdsAtOnce = 1024;
// Whole groups of base64, and well within what Chromium takes as one message.
constexpr std::size_t kPieceBytes = 3 << 20;

}  // namespace

void RecorderLink::take(Realm realm, std::string_view kind, std::string_view text) {
  if (kind == "limit") limits_.insert(std::string(recording::kLimitPrefix).append(text));
  if (kind == "log") open_logs_[realm] = &logs_.emplace_back(realm.first, record::now());
  const auto log = open_logs_.find(realm);
  if ((kind == "log" || kind == "more") && log != open_logs_.end()) {
    log->second->bytes += from_base64(text).value_or("");
  }
}

const recording::ModulePlan& RecorderLink::plan_for(std::string module) {
  if (recording::module_attachment_name(module) != last_plan_.attachment) {
    last_plan_ = recording::plan_module(module);
    modules_.emplace(last_plan_.attachment, std::move(module));
  }
  return last_plan_;
}

void RecorderLink::answer(inspector::Session& session, const Json& frame, std::string_view question,
                          const std::string& module) {
  const auto evaluate = [&](const std::string& expression) {
    return session
        .call("Debugger.evaluateOnCallFrame", {{"callFrameId", frame.at("callFrameId")},
                                               {"expression", expression},
                                               {"objectGroup", "backtrace"}})
        .at("result");
  };
  // JSON is JavaScript too.
  const auto push = [&](const Json& values) { evaluate("answer.push(..." + values.dump() + ")"); };

  if (question == "ids") {
    push({std::exchange(next_id_, next_id_ + kIdsAtOnce), kIdsAtOnce});
  } else if (question == "plan") {
    const Json source = session.call("Debugger.getScriptSource", {{"scriptId", module}});
    const recording::ModulePlan& plan =
        plan_for(from_base64(source.value("bytecode", "")).value_or(""));
    Json values = Json::array({plan.json, to_base64(plan.bridge)});
    for (std::size_t at = 0; at == 0 || at < plan.rewritten.size(); at += kPieceBytes) {
      values.push_back(to_base64(std::string_view(plan.rewritten).substr(at, kPieceBytes)));
      push(std::exchange(values, Json::array()));
    }
  } else if (question == "promise") {
    const Json properties =
        session.call("Runtime.getProperties",
                     {{"objectId", evaluate("answer[0]").at("objectId")}, {"ownProperties", true}});
    // Its state and its result. A RemoteObject has the members of a CallArgument, among others.
    Json values = Json::array();
    for (const Json& property : properties.at("internalProperties")) {
      if (property.value("name", "").starts_with("[[Promise"))
        values.push_back(property.at("value"));
    }
    session.call("Runtime.callFunctionOn",
                 {{"objectId", evaluate("answer").at("objectId")},
                  {"functionDeclaration", "function (...all) { this.push(...all); }"},
                  {"arguments", values}});
  }
}

void RecorderLink::add_to(trace::Spool& spool, const Locate& locate) {
  const auto attach = [&](const std::string& name, std::string& bytes, inspector::ThreadId thread) {
    spool.add("attachments", {.pid = thread.pid, .tid = thread.tid},
              {spool.add_string(name), spool.add_string(std::move(bytes))});
  };
  for (auto& [name, bytes] : modules_) attach(name, bytes, {});
  for (std::size_t number = 0; Log& log : logs_) {
    // Only the byte after a record shows that it is whole.
    attach(fmt::format("{}{}", recording::kLogPrefix, ++number), log.bytes += '\0',
           locate(log.thread, log.began));
  }
  for (const std::string& limit : limits_) spool.add("limits", {}, {spool.add_string(limit)});
}

}  // namespace borescope::browser
