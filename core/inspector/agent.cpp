#include "core/inspector/agent.h"

#include <fmt/format.h>

#include "core/inspector/failure.h"

extern const char kAgentScript[];

namespace borescope::inspector {

Agent::Agent(Session& session) : session_(session) {
  agent_ = session.evaluate(
      fmt::format("(() => {{ {} return {}(globalThis); }})()\n//# sourceURL=borescope:agent",
                  record::kFactsScript, kAgentScript),
      /*by_value=*/false);
  const Json identity = session.call_method(agent_, "identify").at("value");
  is_node = identity.at("isNode");
  pid = identity.at("pid");
  folder = identity.at("folder");
  if (!identity.at("requests").empty()) read_requests(identity.at("requests"));
}

void Agent::read_requests(const Json& listed) {
  const auto properties_of = [&](const Json& object) {
    return session_.call("Runtime.getProperties",
                         {{"objectId", object.at("objectId")}, {"ownProperties", true}});
  };
  for (const Json& request : listed) {
    requests.push_back({record::ScopeKind::kRequest, request.at(0), request.at(1)});
  }
  // Each request is followed by its response.
  const Json objects =
      properties_of(session_.call_method(agent_, "requestObjects", {}, /*by_value=*/false));
  for (std::size_t index = 0; index < 2 * requests.size(); ++index) {
    const Json& object = objects.at("result").at(index).at("value");
    Scope& request = requests[index / 2];
    const Json found =
        session_.call("HeapProfiler.getHeapObjectId", {{"objectId", object.at("objectId")}});
    request.objects.push_back(std::stoul(found.value("heapSnapshotObjectId", "")));
    if (index % 2 == 0) continue;
    for (const Json& field : properties_of(object).value("privateProperties", Json::array())) {
      // See probes/node/js/arrivals.js.
      if (field.at("name") != "#borescopeArrival") continue;
      request.began = static_cast<std::uint64_t>(field.at("value").value("value", 0.0));
    }
  }
}

Json Agent::describe(const Object& holder) {
  try {
    return session_.call_method(agent_, "describe", {session_.object_with_heap_id(holder.id)})
        .at("value");
  } catch (const Refusal&) {
    return Json::array();  // It has gone, or one of its getters threw.
  }
}

}  // namespace borescope::inspector
