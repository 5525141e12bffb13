#include "probes/v8/roots.h"

#include "probes/v8/capture.h"

namespace borescope::probe {
namespace {

constexpr record::Event kRoot = record::Event::kRoot;
constexpr std::size_t kMaxAbandoned = 1000;
// When one broken fixture times out a whole file, its tests must not each wait for a snapshot.
constexpr int kMaxSnapshots = 3;

}  // namespace

std::uint64_t Roots::begin(record::ScopeKind kind, std::uint64_t name, std::string_view text) {
  const std::uint64_t scope = record::new_id();
  probe_.promises->open_roots[scope] = record::open(
      kRoot, record::now(), {scope, probe_.id(), record::word(kind), 0, 0, name}, text);
  return scope;
}

record::Slot* Roots::find(std::uint64_t scope) const {
  const auto root = probe_.promises->open_roots.find(scope);
  return root == probe_.promises->open_roots.end() ? nullptr : root->second;
}

void Roots::set_promise(std::uint64_t scope, Tracked& promise) {
  record::Slot* root = find(scope);
  if (!root) return;
  (*root)[record::field(kRoot, "promise")] = promise.id;
  (*promise.slot)[Tracked::Field::kScope] = promise.scope = scope;
}

void Roots::feed(std::uint64_t scope, record::ScopeKind kind) {
  record::Slot* root = find(scope);
  if (!root) return;
  (*root)[record::field(kRoot, "kind")] = record::word(kind);
  root->start = record::now();
}

void Roots::end(std::uint64_t scope) {
  if (record::Slot* root = find(scope)) record::release(root);
  probe_.promises->open_roots.erase(scope);
}

void Roots::abandon(std::uint64_t scope) {
  record::Slot* root = find(scope);
  if (!root) return;
  (*root)[record::field(kRoot, "abandoned")] = 1;
  abandoned_.push_back(scope);
  if (abandoned_.size() <= kMaxAbandoned) return;
  std::erase_if(abandoned_, [&](std::uint64_t older) { return !find(older); });
  // The oldest are the likeliest to be stuck, so the newer half makes room.
  for (; abandoned_.size() > kMaxAbandoned / 2; abandoned_.pop_back()) end(abandoned_.back());
}

void Roots::give_up(std::uint64_t scope) {
  record::Slot* root = find(scope);
  if (!root) return;
  (*root)[record::field(kRoot, "abandoned")] = 1;
  const std::uint64_t limit = record::shared_header().settings.snapshot_limit_bytes;
  capture(probe_, {.answer = Answer::kTask,
                   .snapshot_limit = ++snapshots_taken_ <= kMaxSnapshots ? limit : 0,
                   .can_run_script = true,
                   .scope_to_freeze = scope});
  probe_.promises->open_roots.erase(scope);
}

}  // namespace borescope::probe
