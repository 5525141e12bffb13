#include "gui/stepper/model/host_journal.h"

#include <unistd.h>

#include <algorithm>

#include "core/interp/value_text.h"

namespace borescope::gui {
namespace {

using interp::HostAction;
using interp::HostEvent;

// With kMostListedCalls, this keeps every offset into the texts within 32 bits.
constexpr std::size_t kLongestText = 400;

std::string text_of(const interp::Store& store, std::span<const interp::Value> values) {
  std::string text;
  for (const interp::Value& value : values) {
    if (!text.empty()) text += ", ";
    text += to_text(store, value);
  }
  return text;
}

}  // namespace

HostJournal::HostJournal(std::unique_ptr<interp::Host> host, replay::Symbols symbols, int output)
    : host_(std::move(host)), symbols_(std::move(symbols)), output_(output) {}

HostAction HostJournal::resume(interp::Store& store, const HostEvent& event) {
  if (position_++ < noted_) return host_->resume(store, event);
  ++noted_;
  note(store, event);
  HostAction action = host_->resume(store, event);
  note(store, action, event.step);
  return action;
}

void HostJournal::restore(const std::any& saved) {
  const auto& [position, host] = std::any_cast<const std::pair<std::uint64_t, std::any>&>(saved);
  position_ = position;
  host_->restore(host);
}

void HostJournal::note(const interp::Store& store, const HostEvent& event) {
  const std::scoped_lock lock(mutex_);
  switch (event.kind) {
    case HostEvent::Kind::kCalled:
      // A host that calls one of its own functions has begun that call already.
      if (event.caller) begin(store, *event.function, event.values, event.step);
      if (!event.caller) open_.emplace_back();
      return;
    case HostEvent::Kind::kReturned:
      return end(text_of(store, event.values), event.step);
    case HostEvent::Kind::kThrew:
      return end("throws", event.step);
    case HostEvent::Kind::kTrapped:
      return end("traps: " + event.message, event.step);
    case HostEvent::Kind::kStart:
      return;
  }
}

void HostJournal::note(const interp::Store& store, const HostAction& action, std::uint64_t step) {
  const std::scoped_lock lock(mutex_);
  if (const off_t size = output_ < 0 ? 0 : lseek(output_, 0, SEEK_CUR);
      std::cmp_greater(size, output_sizes_.empty() ? 0 : output_sizes_.back().second)) {
    output_sizes_.emplace_back(step, size);
  }
  // Each call from the host lies beneath the import that it is in.
  if (const std::ptrdiff_t above = 2L * action.buried_under; above + 2 <= std::ssize(open_)) {
    std::rotate(open_.end() - above - 2, open_.end() - above, open_.end());
  }
  switch (action.kind) {
    case HostAction::Kind::kCall:
      begin(store, *action.function, action.values, step);
      open_.back().number = first_steps_.size();
      boundaries_.push_back({step, first_steps_.size(), false});
      return first_steps_.push_back(step);
    case HostAction::Kind::kReturn:
      return end(text_of(store, action.values), step);
    case HostAction::Kind::kThrow:
      return end("throws", step);
    case HostAction::Kind::kTrap:
      return end("traps: " + action.message, step);
    case HostAction::Kind::kFinish:
    case HostAction::Kind::kFail:
      while (!open_.empty()) end("never returns", step);
  }
}

void HostJournal::begin(const interp::Store& store, const interp::Function& function,
                        std::span<const interp::Value> arguments, std::uint64_t step) {
  open_.emplace_back();
  if (entries_.size() == kMostListedCalls) return;
  const auto [name, is_new] = names_.try_emplace(function.address);
  if (is_new) name->second = keep(symbols_.name(function));
  open_.back().entry = entries_.size();
  entries_.push_back({.step = function.is_host() && step > 0 ? step - 1 : step,
                      .depth = static_cast<std::uint32_t>(open_.size() - 1),
                      .is_import = function.is_host(),
                      .name = name->second,
                      .arguments = keep(text_of(store, arguments))});
}

void HostJournal::end(std::string_view outcome, std::uint64_t step) {
  if (open_.empty()) return;
  const auto [entry, number] = open_.back();
  open_.pop_back();
  if (entry) entries_[*entry].outcome = keep(outcome);
  if (number) boundaries_.push_back({step, *number, true});
}

HostJournal::Text HostJournal::keep(std::string_view text) {
  const std::size_t start = texts_.size();
  texts_ += text.substr(0, kLongestText);
  if (text.size() > kLongestText) texts_ += "…";
  return {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(texts_.size() - start)};
}

std::size_t HostJournal::call_count() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size();
}

HostJournal::Call HostJournal::call(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  const auto read = [&](Text text) { return texts_.substr(text.start, text.size); };
  const Entry& entry = entries_[index];
  return {entry.step,       entry.is_import,       entry.depth,
          read(entry.name), read(entry.arguments), entry.outcome.transform(read)};
}

std::optional<std::size_t> HostJournal::call_before(std::uint64_t step) const {
  const std::scoped_lock lock(mutex_);
  const auto after = std::ranges::upper_bound(entries_, step, {}, &Entry::step);
  if (after == entries_.begin()) return std::nullopt;
  if (after == entries_.end() && entries_.size() == kMostListedCalls) return std::nullopt;
  return after - entries_.begin() - 1;
}

std::optional<std::uint64_t> HostJournal::first_step_of(std::uint64_t call_into_wasm) const {
  const std::scoped_lock lock(mutex_);
  if (call_into_wasm >= first_steps_.size()) return std::nullopt;
  return first_steps_[call_into_wasm];
}

std::pair<std::optional<HostJournal::Boundary>, std::optional<HostJournal::Boundary>>
HostJournal::boundaries(std::uint64_t step) const {
  const std::scoped_lock lock(mutex_);
  const auto after = std::ranges::upper_bound(boundaries_, step, {}, &Boundary::step);
  return {after == boundaries_.begin() ? std::nullopt : std::optional(*std::prev(after)),
          after == boundaries_.end() ? std::nullopt : std::optional(*after)};
}

std::uint64_t HostJournal::output_size(std::uint64_t step) const {
  const std::scoped_lock lock(mutex_);
  const auto after = std::ranges::upper_bound(output_sizes_, std::pair(step, UINT64_MAX));
  return after == output_sizes_.begin() ? 0 : std::prev(after)->second;
}

}  // namespace borescope::gui
