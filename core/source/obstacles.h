#pragma once

// Why a call that was wanted did not come: a search backwards from it, through the code that did
// not run, to the places where code that did run turned away.

#include <queue>
#include <set>

#include "core/source/flow.h"

namespace borescope::source {

struct Obstacle {
  enum class Kind : std::uint8_t {
    kCondition,
    kEmptyLoop,
    kExit,
    kSuspended,    // An await that was not got past.
    kNeverCalled,  // A function that no code which ran would call.
    kUnused,       // A parameter or an assignment, where a callback's way ends.
    kDeadEnd,      // A callback of the executor's that ran and leads nowhere.
    kNoEvent,
    kNoWakeUp,
    kNeverAsked,  // A step in the life of a library's object. `node` is the program's use of it.
    kOnlyOnce,
    kEmptied,    // The `clear` of a collection that held the resolver.
    kCaught,     // A `catch` that took the run away.
    kOwnAwait,   // The stuck code itself would have done it later.
    kNeverRead,  // A variable or parameter near the way, whose value nothing takes up.
    kNeverSet,
    kOnlyRises,  // `node` adds to a count of work under way, and nothing takes from it.
    kLeftOut,    // `node` hands over a function that is named like the one that nothing mentions.
  };

  Kind kind;
  Node node;
  Node goal;  // What it kept from running.
  std::uint64_t times = 0;
  double cost = 0;  // Grows with each step away from the wanted call, and with each doubt.
};

class ObstacleSearch {
 public:
  // `frames` are the places where the stuck code is suspended, or from which it was called.
  ObstacleSearch(const Flow& flow, std::vector<Node> frames);

  // `resolve`, and perhaps `reject`.
  void want_settling(std::span<const Node> resolvers, std::vector<std::string> held_by);
  void want_call_of(Node callback);
  // What an `await` gave to the `then` of something that is no promise.
  void want_thenables_callback();
  void want_property_call(std::string_view name, Node near);
  void want_event(std::string_view event, double cost);
  // What would end the loop in which `wait` stands.
  void want_end_of_loop(Node wait);
  // The `end` of a server's response.
  void want_response();

  // The likeliest first, and no two in one function.
  std::vector<Obstacle> run();

 private:
  using ObstacleKind = Obstacle::Kind;

  static constexpr double kFarFromTheWay = 100;

  struct Goal {
    enum class Kind : std::uint8_t { kCall, kReach };

    double cost;
    Kind kind;
    Node node;
    bool by_data;  // It is wanted only since it might change a condition.

    bool operator<(const Goal& other) const {
      return std::tie(other.cost, other.node) < std::tie(cost, node);
    }
  };

  void push(Goal::Kind kind, Node node, double cost);
  void found(Obstacle::Kind kind, Node node, Node goal, std::uint64_t times, double cost);
  void follow_value(Node value, double cost);
  bool follow_handover(Node argument, double cost);
  void follow_site(Node site, double cost);
  bool is_done_another_way(Node call) const;
  void follow_condition(Node guard, Node condition, Node site, std::uint64_t turned_away,
                        double cost);
  void follow_exits(Node statement, Node site, double cost);
  void follow_data(Node expression, Node site, double cost, int depth);
  std::vector<Node> shared_reads(Node function, int depth) const;
  void find_missing_call(Node function, double cost);
  void find_loose_ends();
  void judge_name(Node name);
  void judge_count(Node read, double cost);
  void judge_field(Node field);
  bool is_meant_to_be_used(Node parameter) const;
  double nearness(Node function) const;
  void find_fellows(Node function, double cost);
  bool is_a_librarys(Node node) const;
  bool is_exported(Node function) const;
  Node use_of_owner(Node method) const;
  Node last_statement_of(Node node) const;
  bool leads_to(Node from, Node function) const;
  void find_dead_ends(Node executor, Node resolver);
  std::vector<std::string_view> events_named_by(Node argument) const;
  double distance(Node from, Node to) const;

  const Flow& flow_;
  std::vector<Node> frames_;
  std::vector<std::string> held_by_;
  bool by_data_ = false;  // Of the goal that is being followed.
  std::priority_queue<Goal> goals_;
  std::set<std::pair<Goal::Kind, Node>> visited_;
  std::vector<std::pair<Node, double>> way_;  // The goals that were followed, with their costs.
  std::vector<Obstacle> obstacles_;
};

}  // namespace borescope::source
