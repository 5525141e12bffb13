#include "core/diagnose/annotation.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/diagnose/report.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kMaxRelatedWaits = 12;

// The most telling first.
std::vector<Clue> places_of(const Finding& finding) {
  std::vector<Clue> places = finding.culprit;
  for (const Link& link : finding.chain | std::views::reverse | std::views::filter([](auto& each) {
                            return each.at.origin == Location::Origin::kUser;
                          }) | std::views::take(kMaxRelatedWaits)) {
    places.push_back(
        {fmt::format("this {}", link.verb == Link::Verb::kRuns ? "runs" : "waits"), link.at});
  }
  places.push_back({"the promise was made here", finding.origin});
  places.append_range(finding.evidence);
  std::erase_if(places, [](const Clue& clue) {
    return !clue.at || clue.at->line == 0 || clue.at->origin == Location::Origin::kRuntime;
  });
  return places;
}

}  // namespace

Annotation annotation_of(const Finding& finding) {
  using enum Annotation::Level;
  Annotation annotation{.level = !finding.blocks_root ? kRemark
                                 : finding.certain    ? kError
                                                      : kWarning,
                        .related = places_of(finding)};
  annotation.message = headline(finding);
  if (finding.count > 1) annotation.message += fmt::format(" ({} waiters)", finding.count);
  // A library's files are seldom in the repository, and never in the change under review.
  const auto own = std::ranges::find(annotation.related, Location::Origin::kUser,
                                     [](const Clue& clue) { return clue.at->origin; });
  if (own != annotation.related.end()) {
    annotation.at = own->at;
    annotation.message += ": " + own->what;
    annotation.related.erase(own);
  }
  annotation.message += fmt::format(".\n{}\n{}", finding.summary, finding.advice);
  return annotation;
}

std::string path_in(const std::string& checkout, const Location& at) {
  const std::string folder = checkout.ends_with('/') ? checkout : checkout + '/';
  return !checkout.empty() && at.file.starts_with(folder) ? at.file.substr(folder.size()) : "";
}

}  // namespace borescope::diagnose
