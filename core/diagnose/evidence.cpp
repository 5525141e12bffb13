#include "core/diagnose/evidence.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/diagnose/wait_graph.h"

namespace borescope::diagnose {
namespace {

using PromiseSpan = std::span<const Promise* const>;

// A late listener often comes from Node's own code, for a promise that it only makes afterwards.
bool is_on_a_line_of(const Note& note, PromiseSpan chain) {
  const Place* listener = note.stack->user_frame();
  return listener && std::ranges::any_of(chain, [&](const Promise* wait) {
           const Place* place = wait->stack->user_frame();
           return place && place->location.line == listener->location.line &&
                  place->location.file == listener->location.file;
         });
}

std::vector<const Note*> late_listeners(const Isolate& isolate, PromiseSpan chain) {
  std::vector<const Note*> notes;
  const auto is_late = [](const Note* note) { return note->what == "emitted-before"; };
  std::ranges::copy_if(chain.back()->notes, std::back_inserter(notes), is_late);
  for (const Note* note : isolate.notes) {
    if (is_late(note) &&
        is_on_a_line_of(*note, chain.last(std::min<std::size_t>(chain.size(), 6)))) {
      notes.push_back(note);
    }
  }
  return notes;
}

// The user's code that called the function at the top of a stack.
const Place* caller_of(const Stack& stack) {
  const auto callers = stack.frames | std::views::drop(1);
  const auto caller = std::ranges::find_if(callers, &Place::is_user);
  return caller == callers.end() ? nullptr : *caller;
}

std::string error_name(const Note& note) {
  return note.name.empty() ? "a value" : with_article(note.name);
}

class ClueFinder {
 public:
  ClueFinder(const Isolate& isolate, PromiseSpan chain)
      : isolate_(isolate), chain_(chain), leaf_(*chain.back()) {}

  std::vector<Clue> find() {
    add_own_notes();
    add_holder();
    add_reentry();
    add_last_to_pass();
    add_unreferenced_timers();
    add_rejections_elsewhere();
    add_what_is_left();
    return std::move(clues_);
  }

 private:
  auto own(std::string_view what) const {
    return leaf_.notes | std::views::filter([=](const Note* note) { return note->what == what; });
  }

  void add(std::string what, const Stack& stack, double time, std::string advice = {}) {
    Evidence evidence = evidence_at(std::move(what), stack, time);
    const bool said = std::ranges::any_of(clues_, [&](const Clue& clue) {
      const auto line = [](const Evidence& item) { return item.at ? item.at->line : 0; };
      return clue.evidence.what == evidence.what && line(clue.evidence) == line(evidence);
    });
    if (!said) clues_.push_back({std::move(evidence), std::move(advice)});
  }

  void add_own_notes() {
    for (const Note* note : own("timer-cleared")) {
      add("the timer that was set for this promise was cleared here", *note->stack, note->time,
          "Settle the promise when you clear its timer, or let the callers share one promise.");
    }
    for (const Note* note : own("rejected")) {
      add(fmt::format("code that its executor began failed with {}, which did not reject it",
                      error_name(*note)),
          *note->stack, note->time,
          "Pass the failure on to `reject`. An async executor does not, so make the function "
          "itself async and drop `new Promise`.");
    }
    for (const Note* note : own("unheard")) {
      if (!note->other_stack->user_frame()) continue;
      add(fmt::format("'{}' was emitted here, before the listener was added", note->name),
          *note->other_stack, note->time,
          "Check whether it has already happened before you wait for it, or listen earlier.");
    }
    for (const Note* note : late_listeners(isolate_, chain_)) {
      add(fmt::format("the {} made here had already emitted '{}' when the listener was added",
                      note->subject, note->name),
          *note->other_stack, note->time,
          fmt::format("Start listening as soon as the {} is made, with no await in between, or "
                      "check first whether it has already finished.",
                      note->subject));
    }
    for (const Note* note : own("listener-removed")) {
      add(fmt::format("its listener for '{}' was removed from the {} here", note->name,
                      note->subject),
          *note->stack, note->time, "Remove only your own listeners, or settle the promise too.");
    }
    add_events_not_listened_for();
  }

  void add_events_not_listened_for() {
    std::vector<std::string> heard;
    for (const Note* note : own("listens")) heard.push_back("'" + note->name + "'");
    for (const Note* note : own("emitted")) {
      auto listeners = own("listens");
      const auto listener = std::ranges::find(listeners, note->name, &Note::name);
      if (listener != listeners.end()) {
        add(fmt::format("the {} emitted '{}', and this listener did not settle it", note->subject,
                        note->name),
            *(*listener)->stack, note->time,
            fmt::format("Settle the promise in the listener for '{}'.", note->name));
        continue;
      }
      const bool by_the_user = note->stack->top() && note->stack->top()->is_user();
      add(fmt::format("the {} {} '{}'{}, but the promise listens only for {}", note->subject,
                      by_the_user ? "emitted" : "made here emitted", note->name,
                      by_the_user ? " here" : "", fmt::join(heard, ", ")),
          by_the_user ? *note->stack : *note->other_stack, note->time,
          fmt::format("Also settle the promise on '{}'.", note->name));
      return;
    }
    if (!clues_.empty() || heard.empty() || (leaf_.holder && !leaf_.holder->detail.empty())) return;
    const Note& first = *own("listens").front();
    add(fmt::format("it listens for {} on the {} made here", fmt::join(heard, ", "), first.subject),
        *first.other_stack, first.time);
  }

  void add_holder() {
    const Holder* holder = leaf_.holder;
    if (!holder || holder->detail.empty() || came_too_late(isolate_, chain_)) return;
    std::string advice;
    if (holder->detail.starts_with("has already")) {
      advice = fmt::format("Also settle the promise when the {} closes.", holder->subject);
    } else if (holder->detail.contains(" read")) {
      advice = holder->kind == "child"
                   ? "Read the child's output, or set its stdio to 'ignore' or 'inherit'."
                   : "Read the stream, pipe it somewhere, or call resume() on it.";
    } else if (holder->detail.contains("callback")) {
      advice = "Call the callback of write() or transform() on every path.";
    } else if (holder->detail.contains("connected")) {
      advice = "Close the connections too: close() only stops new ones.";
    } else if (holder->detail.contains("been ended")) {
      advice = fmt::format("Call end() on the {} once everything is written.", holder->subject);
    } else if (holder->detail.contains("stdin")) {
      advice = "End the child's stdin once everything is written.";
    } else if (holder->detail.contains("unref") && isolate_.ending == "idle") {
      advice = "Do not unref a timer that something awaits.";
    }
    add(fmt::format("this {} holds its resolver, and {}", holder->subject, holder->detail),
        *holder->stack, holder->time, advice);
  }

  // A library made the promise at the end, and also one further out for another caller.
  void add_reentry() {
    const Place* maker = leaf_.stack->top();
    if (!maker || maker->location.origin != Location::Origin::kLibrary) return;
    const auto from_same_library = [&](const Promise* promise) {
      const Place* place = promise->stack->top();
      const Place* caller = promise->stack->user_frame();
      return place && place->location.file == maker->location.file && caller &&
             caller != leaf_.stack->user_frame();
    };
    const auto outer = std::ranges::find_if(chain_, from_same_library);
    if (outer == chain_.end() || !leaf_.holder || leaf_.holder->kind != "none") return;
    add("an outer step of this chain entered the same library here, and has not left it",
        *(*outer)->stack, (*outer)->time,
        "Do not wait for a lock or a limiter from inside work that it is running. Give the inner "
        "work its own, or run it directly.");
  }

  void add_last_to_pass() {
    if (!clues_.empty() || !leaf_.holder || leaf_.holder->reach == "nobody" ||
        leaf_.holder->kind != "none")
      return;
    const Note* last = last_to_pass(isolate_, leaf_);
    const Place* caller = last ? caller_of(*last->stack) : nullptr;
    if (!caller) return;
    clues_.push_back(
        {{"the last call that did get through was made here", caller->location, last->time},
         "If that call took a lock or a slot, release it on every path, in `finally`."});
  }

  void add_unreferenced_timers() {
    if (isolate_.ending != "idle") return;
    const auto add_note = [&](const Note* note) {
      if (note->what != "timer-unref" || !note->stack->top() || !note->stack->top()->is_user())
        return;
      add("a timer was unref'ed here, so Node did not wait for it", *note->stack, note->time,
          "Keep a timer referenced for as long as something waits for what it does.");
    };
    std::ranges::for_each(leaf_.notes, add_note);
    const bool by_a_timer = leaf_.holder && leaf_.holder->kind == "timer";
    if (leaf_.kind == Promise::Kind::kNative || by_a_timer)
      std::ranges::for_each(isolate_.notes, add_note);
  }

  void add_rejections_elsewhere() {
    std::vector<const Note*> since;
    std::ranges::copy_if(isolate_.notes, std::back_inserter(since), [&](const Note* note) {
      return note->time >= leaf_.time &&
             (note->what == "thrown" || (note->what == "rejected" && note->stack->user_frame()));
    });
    std::ranges::sort(since, std::greater(), &Note::count);
    for (const Note* note : since | std::views::take(2)) {
      if (note->what == "thrown") {
        add(fmt::format("since it was made, {}{} went uncaught", error_name(*note),
                        note->stack->top() ? " from here" : ""),
            *note->stack, note->time,
            "An error in a callback rejects no promise. Catch it there, and pass it to `reject`.");
        continue;
      }
      add(fmt::format("since it was made, another promise was rejected with {} from here{}",
                      error_name(*note),
                      note->count > 1 ? fmt::format(", {} times", note->count) : ""),
          *note->stack, note->time,
          "If that failure concerns this wait, make it reject the promise.");
    }
  }

  // These explain little, but show where to look.
  void add_what_is_left() {
    for (const Note* note : own("timer-set")) {
      if (!own("timer-cleared").empty() || running_timer(leaf_, isolate_.seen_at)) break;
      add("the timer that was set here has fired, and did not settle it", *note->stack, note->time);
    }
    const Holder* holder = leaf_.holder;
    if (clues_.empty() && holder && !holder->subject.empty() && holder->stack->user_frame()) {
      add(fmt::format("this {} holds its resolver", holder->subject), *holder->stack, holder->time);
    }
  }

  const Isolate& isolate_;
  PromiseSpan chain_;
  const Promise& leaf_;
  std::vector<Clue> clues_;
};

}  // namespace

std::vector<Clue> clues_for(const Isolate& isolate, PromiseSpan chain) {
  return chain.empty() ? std::vector<Clue>() : ClueFinder(isolate, chain).find();
}

const Note* last_to_pass(const Isolate& isolate, const Promise& leaf) {
  const Place* maker = leaf.stack->top();
  const Note* last = nullptr;
  for (const Note* note : isolate.notes) {
    const Place* place = note->stack->top();
    if (note->what != "passed" || !place || !maker) continue;
    // An async `acquire` makes a promise of its own only when it has to wait.
    const bool same_function = !maker->location.function.empty() &&
                               place->script == maker->script &&
                               place->location.function == maker->location.function;
    if ((place == maker || same_function) && (!last || note->time > last->time)) last = note;
  }
  return last;
}

bool came_too_late(const Isolate& isolate, PromiseSpan chain) {
  return !late_listeners(isolate, chain).empty();
}

Evidence evidence_at(std::string what, const Stack& stack, double time) {
  const Place* place = stack.best_frame();
  return {std::move(what), place ? std::optional(place->location) : std::nullopt, time};
}

std::string spelled_duration(double microseconds) {
  if (microseconds < 1e6) return fmt::format("{:.0f} ms", std::max(microseconds, 0.0) / 1e3);
  if (microseconds < 120e6) return fmt::format("{:.1f} s", microseconds / 1e6);
  return fmt::format("{:.0f} min", microseconds / 60e6);
}

std::string with_article(const std::string& noun) {
  return (!noun.empty() && std::string_view("AEIOUaeiou").contains(noun[0]) ? "an " : "a ") + noun;
}

}  // namespace borescope::diagnose
