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
  const Json objects =
      properties_of(session_.call_method(agent_, "requestObjects", {}, /*by_value=*/false));
  // For each, its request, its response and its socket.
  const auto object_of = [&](std::size_t request, std::size_t part) {
    return objects.at("result").at(3 * request + part).at("value");
  };
  for (std::size_t index = 0; index < requests.size(); ++index) {
    Scope& request = requests[index];
    for (const Json& object : {object_of(index, 0), object_of(index, 1)}) {
      const Json found =
          session_.call("HeapProfiler.getHeapObjectId", {{"objectId", object.at("objectId")}});
      request.objects.push_back(std::stoul(found.value("heapSnapshotObjectId", "")));
    }
    // See probes/node/js/arrivals.js.
    for (const Json& object : {object_of(index, 2), object_of(index, 1)}) {
      for (const Json& field : properties_of(object).value("privateProperties", Json::array())) {
        if (field.at("name") != "#borescopeArrival") continue;
        request.began = static_cast<std::uint64_t>(field.at("value").value("value", 0.0));
      }
    }
  }
}

Json Agent::describe(const Object& holder, const std::string& event,
                     const std::vector<const Object*>& sources) {
  std::vector<const Object*> pipeline = {&holder};
  pipeline.append_range(sources);
  return rows_from("describe", {event}, pipeline);
}

Json Agent::describe_connection(const Object& socket) {
  return rows_from("describeConnection", {}, {&socket});
}

Json Agent::rows_from(const std::string& method, std::vector<Json> arguments,
                      const std::vector<const Object*>& objects) {
  try {
    for (const Object* object : objects) {
      arguments.push_back(session_.object_with_heap_id(object->id));
    }
    return session_.call_method(agent_, method, arguments).at("value");
  } catch (const Refusal&) {
    return Json::array();  // It has gone, or one of its getters threw.
  }
}

}  // namespace borescope::inspector
