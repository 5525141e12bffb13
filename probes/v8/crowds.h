#pragma once

#include <span>

#include "probes/v8/like_waits.h"

namespace borescope::probe {

class PromiseTable;

// Groups of promises that have one shape. One of them, the face, is tracked as usual, and the spool
// only counts the others.
struct Crowd {
  struct Member {
    v8::Global<v8::Promise> handle;  // Always weak.
    std::uint64_t id;
    record::Nanoseconds start;
    Member* next;  // In its bucket.
    Crowd* crowd;
    std::uint32_t hash;
    std::uint32_t index;  // Among the crowd's members.
  };

  Shape shape;
  std::vector<Tracked*> face;
  std::vector<record::Slot*> rows;  // One for each promise of the face.
  std::deque<Member> members;       // One group after another.
  std::size_t collected = 0;        // Groups that no hook can name again, which are only counted.
  std::uint32_t epoch = 0;
};

// Keeps the time and memory for very many like waits small. Nothing is lost by it: a group is
// tracked again as soon as a hook names one of its promises.
class Crowds {
 public:
  explicit Crowds(PromiseTable& table) : table_(table) {}

  // How many promises are only counted.
  std::size_t size() const { return size_; }
  void fold(const std::map<Shape, std::vector<Tracked*>>& like_waits);
  // Null unless `promise` was folded.
  Tracked* unfold(v8::Local<v8::Promise> promise, std::uint32_t hash);
  // Another group becomes the face, because this one is about to change.
  void replace_face(Crowd& crowd);
  // Unfolds at most `limit` promises of the groups that a collection has made unlike their crowd.
  // False if there were none.
  bool unfold_collected(std::size_t limit);

 private:
  using Member = Crowd::Member;

  void fold_group(Crowd& crowd, std::span<Tracked* const> group);
  std::vector<Tracked*> unfold_group(Crowd& crowd, std::size_t first);
  void set_face(Crowd& crowd, std::vector<Tracked*> face);
  static void write_count(Crowd& crowd);
  void link(Member& member);
  void unlink(const Member& member);
  Member*& bucket(std::uint32_t hash) { return buckets_[hash & (buckets_.size() - 1)]; }

  PromiseTable& table_;
  std::map<Shape, Crowd> crowds_;
  std::vector<Member*> buckets_;
  std::size_t size_ = 0;
};

}  // namespace borescope::probe
