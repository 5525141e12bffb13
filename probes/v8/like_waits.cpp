#include "probes/v8/like_waits.h"

#include <algorithm>
#include <numeric>
#include <span>

namespace borescope::probe {
namespace {

constexpr std::size_t kMaxGroupSize = 32;
constexpr std::uint32_t kMaxPrivateReferences = 8;

bool is_plain_wait(const Tracked& tracked) {
  // A slot without an owner is a stand-in, for a promise whose row must stay as it is.
  return !tracked.marked && !tracked.crowd && tracked.notes.empty() && tracked.slot->owner != 0 &&
         !tracked.wraps_awaited_value && tracked.kind != Tracked::Kind::kNative &&
         tracked.kind != Tracked::Kind::kModule &&
         (tracked.state == Tracked::State::kPending || tracked.state == Tracked::State::kAdopted);
}

class Groups {
 public:
  explicit Groups(std::deque<Tracked>& storage)
      : references_(storage.size()), leaders_(storage.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    for (Tracked& tracked : storage) {
      if (tracked.id == 0) continue;
      promises_.push_back(&tracked);
      for (const Tracked* other : {tracked.parent.get(), tracked.owner.get()}) {
        if (other) ++references_[other->index];
      }
    }
    for (const Tracked* tracked : promises_) {
      for (const Tracked* other : {tracked->parent.get(), tracked->owner.get()}) {
        if (other && !is_shared(*other)) leaders_[leader(other->index)] = leader(tracked->index);
      }
    }
  }

  // Calls `visit` with each group. Older groups come first.
  template <typename Visit>
  void for_each(Visit visit) {
    std::vector<std::uint64_t> oldest(leaders_.size(), UINT64_MAX);
    for (const Tracked* tracked : promises_) {
      std::uint64_t& id = oldest[leader(tracked->index)];
      id = std::min(id, tracked->id);
    }
    std::vector<std::tuple<std::uint64_t, std::uint64_t, Tracked*>> order;
    order.reserve(promises_.size());
    for (Tracked* each : promises_) order.emplace_back(oldest[leader(each->index)], each->id, each);
    std::stable_sort(order.begin(), order.end());
    std::vector<Tracked*> group;
    for (const auto& [first, id, tracked] : order) {
      if (first == id && !group.empty()) {
        visit(group);
        group.clear();
      }
      group.push_back(tracked);
    }
    visit(group);
  }

  bool is_shared(const Tracked& tracked) const {
    return references_[tracked.index] > kMaxPrivateReferences;
  }

 private:
  std::uint32_t leader(std::uint32_t index) {
    while (leaders_[index] != index) index = leaders_[index] = leaders_[leaders_[index]];
    return index;
  }

  std::vector<Tracked*> promises_;
  std::vector<std::uint32_t> references_;
  std::vector<std::uint32_t> leaders_;
};

Likeness::Tie tie_to(Tracked* other, std::span<Tracked* const> group) {
  const auto found = std::find(group.begin(), group.end(), other);
  if (found == group.end()) return {.shared = other};
  return {.position = static_cast<std::size_t>(found - group.begin()) + 1};
}

}  // namespace

std::map<Shape, std::vector<Tracked*>> like_waits(std::deque<Tracked>& storage) {
  std::map<Shape, std::vector<Tracked*>> found;
  Groups groups(storage);
  Shape shape;
  groups.for_each([&](const std::vector<Tracked*>& group) {
    if (group.empty() || group.size() > kMaxGroupSize) return;
    shape.clear();
    for (Tracked* each : group) {
      if (!is_plain_wait(*each) || groups.is_shared(*each)) return;
      shape.push_back({each->stack, tie_to(each->parent.get(), group),
                       tie_to(each->owner.get(), group), each->scope,
                       (*each->slot)[Tracked::Field::kTopLevel], each->rounds, each->kind,
                       each->state, each->link, each->handle.IsEmpty()});
    }
    std::vector<Tracked*>& alike = found[shape];
    alike.insert(alike.end(), group.begin(), group.end());
  });
  return found;
}

}  // namespace borescope::probe
