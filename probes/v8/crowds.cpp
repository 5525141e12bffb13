#include "probes/v8/crowds.h"

#include <algorithm>
#include <utility>

#include "probes/v8/promise_table.h"

namespace borescope::probe {
namespace {

constexpr record::Event kCrowd = record::Event::kCrowd;
constexpr std::size_t kIdentityHashes = 1 << 21;  // V8 has no more.
// So many of a shape stay as they are, for the search of their holders and for their ages.
constexpr std::size_t kOldestKept = 50;

}  // namespace

void Crowds::fold(const std::map<Shape, std::vector<Tracked*>>& like_waits) {
  for (const auto& [shape, promises] : like_waits) {
    std::size_t first = kOldestKept * shape.size();
    if (first + shape.size() >= promises.size()) continue;
    buckets_.resize(kIdentityHashes);
    Crowd& crowd = crowds_[shape];
    if (crowd.face.empty()) {
      crowd.shape = shape;
      const std::span face = std::span(promises).subspan(first, shape.size());
      set_face(crowd, {face.begin(), face.end()});
      first += shape.size();
    }
    for (; first < promises.size(); first += shape.size()) {
      fold_group(crowd, std::span(promises).subspan(first, shape.size()));
    }
    write_count(crowd);
  }
}

void Crowds::fold_group(Crowd& crowd, std::span<Tracked* const> group) {
  const bool is_collected = std::all_of(crowd.shape.begin(), crowd.shape.end(),
                                        [](const Likeness& each) { return each.collected; });
  if (is_collected) ++crowd.collected;
  for (Tracked* tracked : group) {
    crowd.epoch = std::max(crowd.epoch, tracked->epoch);
    if (!is_collected) {
      crowd.members.push_back({std::move(tracked->handle), tracked->id, tracked->slot->start,
                               nullptr, &crowd, tracked->hash,
                               static_cast<std::uint32_t>(crowd.members.size())});
      Member& member = crowd.members.back();
      if (!member.handle.IsEmpty()) member.handle.SetWeak();
      link(member);
    }
    table_.remove(*tracked, /*on_timeline=*/false);
  }
  size_ += group.size();
}

Tracked* Crowds::unfold(v8::Local<v8::Promise> promise, std::uint32_t hash) {
  if (size_ == 0) return nullptr;
  const Member* member = bucket(hash);
  while (member && (member->hash != hash || member->handle != promise)) member = member->next;
  if (!member) return nullptr;
  const std::size_t position = member->index % member->crowd->shape.size();
  return unfold_group(*member->crowd, member->index - position)[position];
}

std::vector<Tracked*> Crowds::unfold_group(Crowd& crowd, std::size_t first) {
  const std::size_t count = crowd.shape.size();
  const std::size_t last = crowd.members.size() - count;
  std::vector<Tracked*> group;
  group.reserve(count);
  for (std::size_t position = 0; position < count; ++position) {
    Member& member = crowd.members[first + position];
    unlink(member);
    if (!member.handle.IsEmpty()) member.handle.ClearWeak();
    group.push_back(&table_.add(std::move(member.handle), member.hash, member.id, member.start,
                                crowd.shape[position].stack));
    if (first == last) continue;
    unlink(crowd.members[last + position]);
    member = std::move(crowd.members[last + position]);
    member.index = static_cast<std::uint32_t>(first + position);
    link(member);
  }
  crowd.members.resize(last);
  size_ -= count;
  const auto tied = [&](const Likeness::Tie& tie) {
    return tie.position == 0 ? tie.shared : TrackedRef(group[tie.position - 1]);
  };
  for (std::size_t position = 0; position < count; ++position) {
    const Likeness& like = crowd.shape[position];
    Tracked& tracked = *group[position];
    tracked.set_kind(like.kind);
    tracked.set_state(like.state);
    tracked.set_parent(tied(like.parent));
    tracked.set_owner(tied(like.owner), like.link);
    tracked.epoch = crowd.epoch;
    tracked.top_level = like.top_level != 0;
    (*tracked.slot)[Tracked::Field::kTopLevel] = like.top_level;
    (*tracked.slot)[Tracked::Field::kScope] = tracked.scope = like.scope;
    (*tracked.slot)[Tracked::Field::kRounds] = tracked.rounds = like.rounds;
  }
  write_count(crowd);
  return group;
}

void Crowds::replace_face(Crowd& crowd) {
  if (!crowd.members.empty()) {
    set_face(crowd, unfold_group(crowd, crowd.members.size() - crowd.shape.size()));
    write_count(crowd);
    return;
  }
  set_face(crowd, {});
  size_ -= crowd.collected * crowd.shape.size();
  crowds_.erase(crowds_.find(crowd.shape));
}

bool Crowds::unfold_collected(std::size_t limit) {
  const std::size_t before = table_.tracked_count();
  const auto has_room = [&] { return table_.tracked_count() < before + limit; };
  for (auto entry = crowds_.begin(); entry != crowds_.end() && has_room();) {
    Crowd& crowd = (entry++)->second;
    const std::size_t count = crowd.shape.size();
    const auto has_changed = [&](auto is_empty) {
      for (std::size_t position = 0; position < count; ++position) {
        if (is_empty(position) != crowd.shape[position].collected) return true;
      }
      return false;
    };
    for (std::size_t end = crowd.members.size(); end != 0 && has_room(); end -= count) {
      const std::size_t first = end - count;
      if (has_changed([&](std::size_t at) { return crowd.members[first + at].handle.IsEmpty(); }))
        unfold_group(crowd, first);
    }
    if (has_changed([&](std::size_t at) { return crowd.face[at]->handle.IsEmpty(); }))
      replace_face(crowd);
  }
  return table_.tracked_count() != before;
}

void Crowds::set_face(Crowd& crowd, std::vector<Tracked*> face) {
  for (Tracked* former : std::exchange(crowd.face, std::move(face))) former->crowd = nullptr;
  for (record::Slot* row : std::exchange(crowd.rows, {})) record::release(row);
  for (Tracked* tracked : crowd.face) {
    tracked->crowd = &crowd;
    crowd.rows.push_back(record::open(kCrowd, record::now(), {tracked->id}));
  }
}

void Crowds::write_count(Crowd& crowd) {
  for (record::Slot* row : crowd.rows) {
    (*row)[record::field(kCrowd, "count")] =
        crowd.members.size() / crowd.shape.size() + crowd.collected;
  }
}

void Crowds::link(Member& member) {
  member.next = std::exchange(bucket(member.hash), &member);
}

void Crowds::unlink(const Member& member) {
  Member** link = &bucket(member.hash);
  while (*link != &member) link = &(*link)->next;
  *link = member.next;
}

}  // namespace borescope::probe
