#include <nlohmann/json.hpp>

#include "core/diagnose/report.h"

namespace borescope::diagnose {
namespace {

using Json = nlohmann::ordered_json;

Json json_of(const std::optional<Location>& at) {
  if (!at) return nullptr;
  return {
      {"file", at->file}, {"line", at->line}, {"column", at->column}, {"function", at->function}};
}

Json json_of(const std::vector<Clue>& clues) {
  Json list = Json::array();
  for (const Clue& clue : clues) list.push_back({{"what", clue.what}, {"at", json_of(clue.at)}});
  return list;
}

Json json_of(const Finding& finding) {
  Json chain = Json::array();
  for (const Link& link : finding.chain) {
    chain.push_back(json_of(link.at));
    if (link.repeats > 1) chain.back()["repeats"] = link.repeats;
  }
  const Json root = {{"kind", name_of(finding.root.kind)},
                     {"name", finding.root.name},
                     {"age_seconds", std::round(finding.root.age_seconds * 1000) / 1000}};
  return {{"cause", name_of(finding.cause)},
          {"summary", finding.summary},
          {"advice", finding.advice},
          {"root", finding.root.kind == Root::Kind::kNone ? Json() : root},
          {"count", finding.count},
          {"chain", chain},
          {"cycle_to", finding.cycle_to ? Json(*finding.cycle_to) : Json()},
          {"origin", json_of(finding.origin)},
          {"held_by", finding.held_by},
          {"held_by_known", finding.held_by_known},
          {"evidence", json_of(finding.evidence)},
          {"culprit", json_of(finding.culprit)},
          {"native_stack", finding.native_stack},
          {"blocks_root", finding.blocks_root},
          {"pid", finding.pid}};
}

}  // namespace

std::string report_json(const Diagnosis& diagnosis) {
  Json findings = Json::array();
  for (const Finding& finding : diagnosis.findings) findings.push_back(json_of(finding));
  Json report = {{"verdict", name_of(diagnosis.verdict)},
                 {"findings", findings},
                 {"parked", json_of(diagnosis.parked)},
                 {"keeps_alive", json_of(diagnosis.keeps_alive)},
                 {"limits", diagnosis.limits}};
  if (diagnosis.tree) {
    Json& tree = report["tree"] = Json::array();
    for (const auto& [depth, what, at, count] : *diagnosis.tree) {
      tree.push_back({{"depth", depth}, {"what", what}, {"at", json_of(at)}, {"count", count}});
    }
  }
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace borescope::diagnose
