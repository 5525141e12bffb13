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

Json json_of(const Finding& finding) {
  Json chain = Json::array();
  for (const Link& link : finding.chain) {
    chain.push_back(json_of(link.at));
    if (link.repeats > 1) chain.back()["repeats"] = link.repeats;
  }
  Json evidence = Json::array();
  for (const Evidence& item : finding.evidence) {
    evidence.push_back({{"what", item.what}, {"at", json_of(item.at)}});
  }
  const Json root = {{"kind", finding.root.kind},
                     {"name", finding.root.name},
                     {"age_seconds", std::round(finding.root.age_seconds * 1000) / 1000}};
  return {{"cause", finding.cause},
          {"summary", finding.summary},
          {"advice", finding.advice},
          {"root", finding.root.kind.empty() ? Json() : root},
          {"count", finding.count},
          {"chain", chain},
          {"cycle_to", finding.cycle_to ? Json(*finding.cycle_to) : Json()},
          {"origin", json_of(finding.origin)},
          {"held_by", finding.held_by},
          {"held_by_known", finding.held_by_known},
          {"evidence", evidence},
          {"native_stack", finding.native_stack},
          {"blocks_root", finding.blocks_root},
          {"pid", finding.pid}};
}

}  // namespace

std::string report_json(const Diagnosis& diagnosis) {
  Json findings = Json::array();
  for (const Finding& finding : diagnosis.findings) findings.push_back(json_of(finding));
  const Json report = {{"verdict", name_of(diagnosis.verdict)},
                       {"findings", findings},
                       {"limits", diagnosis.limits}};
  return report.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace borescope::diagnose
