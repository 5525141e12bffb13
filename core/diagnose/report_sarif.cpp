// SARIF 2.1.0, which code scanning and editors read.

#include <nlohmann/json.hpp>
#include <set>

#include "core/base/url.h"
#include "core/diagnose/annotation.h"
#include "core/diagnose/report.h"

namespace borescope::diagnose {
namespace {

class SarifReport {
 public:
  using Json = nlohmann::ordered_json;

  explicit SarifReport(std::string checkout) : checkout_(std::move(checkout)) {}

  Json log_of(const Diagnosis& diagnosis) const {
    Json results = Json::array();
    Json rules = Json::array();
    std::set<Cause> causes;
    for (const Finding& finding : diagnosis.findings) {
      results.push_back(result_of(finding));
      if (causes.insert(finding.cause).second) rules.push_back({{"id", name_of(finding.cause)}});
    }
    Json limits = Json::array();
    for (const std::string& limit : diagnosis.limits) limits.push_back({{"message", said(limit)}});
    const Json invocation = {{"executionSuccessful", diagnosis.verdict != Verdict::kUnknown},
                             {"toolExecutionNotifications", limits}};
    Json run = {{"tool", {{"driver", {{"name", "Borescope"}, {"rules", rules}}}}},
                {"invocations", Json::array({invocation})},
                {"columnKind", "utf16CodeUnits"},
                {"results", results}};
    if (checkout_.starts_with('/')) {
      run["originalUriBaseIds"][kBase]["uri"] =
          "file://" + with_percent_escapes(checkout_) + (checkout_ == "/" ? "" : "/");
    }
    return {{"version", "2.1.0"}, {"runs", Json::array({run})}};
  }

 private:
  static constexpr const char* kBase = "SRCROOT";
  static constexpr const char* kLevels[] = {"note", "warning", "error"};

  // In a message, brackets would make a link.
  static Json said(std::string_view text) {
    std::string plain;
    for (const char letter : text) {
      if (letter == '[' || letter == ']') plain += '\\';
      plain += letter;
    }
    return {{"text", plain}};
  }

  Json location_of(const Location& at) const {
    const std::string inside = path_in(checkout_, at);
    Json artifact = {{"uri", with_percent_escapes(inside)}, {"uriBaseId", kBase}};
    if (inside.empty()) {
      artifact = {
          {"uri", (at.file.starts_with('/') ? "file://" : "") + with_percent_escapes(at.file)}};
    }
    const Json region = {{"startLine", at.line}, {"startColumn", std::max(at.column, 1U)}};
    return {{"physicalLocation", {{"artifactLocation", artifact}, {"region", region}}}};
  }

  Json result_of(const Finding& finding) const {
    const Annotation annotation = annotation_of(finding);
    Json related = Json::array();
    for (const Clue& clue : annotation.related) {
      related.push_back(location_of(*clue.at));
      related.back()["id"] = related.size();
      related.back()["message"] = said(clue.what);
    }
    Json locations = Json::array();
    if (annotation.at) locations.push_back(location_of(*annotation.at));
    return {{"ruleId", name_of(finding.cause)},
            {"level", kLevels[std::to_underlying(annotation.level)]},
            {"message", said(annotation.message)},
            {"locations", locations},
            {"relatedLocations", related}};
  }

  std::string checkout_;
};

}  // namespace

std::string report_sarif(const Diagnosis& diagnosis, const std::string& checkout) {
  return SarifReport(checkout).log_of(diagnosis).dump(-1, ' ', false,
                                                      nlohmann::json::error_handler_t::replace);
}

}  // namespace borescope::diagnose
