#include "gui/model/document.h"

#include <QFile>
#include <array>

#include "core/trace/activity.h"

namespace borescope::gui {
namespace {

// Borescope's categories have the same hue in every trace: their place in this list.
constexpr auto kOwnCategories =
    std::to_array<std::string_view>({"task", "loop", "wasm.compile", "microtask", "promise", "gc",
                                     "script", "wasm.call", "console", "wasm.step"});

std::vector<trace::CategoryId> shown_categories(const trace::Trace& trace) {
  std::vector<bool> is_shown(trace.categories.size());
  for (const trace::Kind& kind : trace.kinds) is_shown[kind.category] = true;
  for (const trace::Counter& counter : trace.counters) is_shown[counter.category] = true;
  std::vector<trace::CategoryId> shown;
  for (trace::CategoryId category = 0; category < is_shown.size(); ++category) {
    if (is_shown[category]) shown.push_back(category);
  }
  std::ranges::sort(shown, [&](trace::CategoryId a, trace::CategoryId b) {
    return std::pair(trace.categories[a].entries, b) > std::pair(trace.categories[b].entries, a);
  });
  return shown;
}

std::vector<std::uint8_t> assign_hues(const trace::Trace& trace,
                                      const std::vector<trace::CategoryId>& legend) {
  std::vector<std::uint8_t> hues(trace.categories.size());
  std::array<std::size_t, kHueCount> uses = {};
  std::vector<trace::CategoryId> foreign;
  for (const trace::CategoryId category : legend) {
    const auto own = std::ranges::find(kOwnCategories, trace.categories[category].name);
    if (own == kOwnCategories.end()) {
      foreign.push_back(category);
    } else {
      hues[category] = static_cast<std::uint8_t>(own - kOwnCategories.begin());
      ++uses[hues[category]];
    }
  }
  for (const trace::CategoryId category : foreign) {
    hues[category] = static_cast<std::uint8_t>(std::ranges::min_element(uses) - uses.begin());
    ++uses[hues[category]];
  }
  return hues;
}

diagnose::Diagnosis diagnosis_of(const trace::Trace& trace) {
  if (trace.metadata.empty() && !trace.damage.empty()) {
    return {.limits = {"The file breaks off before the part that a diagnosis needs."}};
  }
  Result<diagnose::Diagnosis> diagnosis = diagnose::diagnose(trace.metadata, {.tree = true});
  if (!diagnosis) return {.limits = {diagnosis.error().message}};
  // Each costs a pass over the trace's ids, and nobody reads further.
  constexpr std::size_t kMostFindings = 100;
  if (diagnosis->findings.size() > kMostFindings) {
    diagnosis->findings.resize(kMostFindings);
    diagnosis->limits.emplace_back("There are more findings, which `borescope why` lists.");
  }
  return std::move(*diagnosis);
}

}  // namespace

Document::Document(QString file, trace::Trace loaded)
    : path(std::move(file)),
      trace(std::move(loaded)),
      index(trace),
      legend(shown_categories(trace)),
      hues(assign_hues(trace, legend)),
      activity(trace::activity_profiles(trace, index, hues, /*bucket_count=*/1024)),
      diagnosis(diagnosis_of(trace)) {
  for (const diagnose::Finding& finding : diagnosis.findings)
    wait_graphs.push_back(wait_graph_of(finding, trace));
}

Result<std::shared_ptr<const Document>> Document::load(const QString& path,
                                                       trace::Progress& progress) try {
  Result<trace::Trace> loaded = trace::load(QFile::encodeName(path).toStdString(), &progress);
  if (!loaded) return std::unexpected(loaded.error());
  return std::make_shared<const Document>(path, std::move(*loaded));
} catch (const std::bad_alloc&) {
  return failure("there is not enough memory to load " + path.toStdString());
}

TimeRange Document::bounds() const {
  const Time length = std::max<Time>(trace.end - trace.start, 1000);
  return {trace.start - length / 200, trace.start + length + length / 25};
}

}  // namespace borescope::gui
