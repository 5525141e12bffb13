#pragma once

// Places in a program, and what its source says about them. A script is parsed when first asked.

#include <map>
#include <memory>

#include "core/diagnose/diagnosis.h"
#include "core/record/facts.h"
#include "core/source/counts.h"
#include "core/source/waits.h"
#include "core/trace/export/script.h"

namespace borescope::diagnose {

// A script that the trace carries.
class Code {
 public:
  const source::Tree& tree() const;
  bool owns(source::Node node) const { return tree_ && node.tree() == tree_.get(); }
  Location location_at(std::size_t offset) const;

  trace::Script script;
  std::map<std::uint32_t, source::Counts> counts;  // By process.

 private:
  std::string authors_name(source::Node function) const;

  mutable std::unique_ptr<source::Tree> tree_;
};

struct Syntax {
  source::Node node;  // Null without the source.
  source::Node call;  // What a frame here has called.
  source::Node wait;  // The await that this leads to, or else that call.
  Location shown;
  std::optional<Location> await;
  bool awaited = false;  // The call is the operand of that await itself.
  bool empty_executor = false;
  source::WaitShape shape;
};

struct Place {
  const Syntax& syntax() const;
  const Location& shown() const { return syntax().shown; }
  bool is_user() const { return location.origin == Location::Origin::kUser; }
  bool is_runtime() const { return location.origin == Location::Origin::kRuntime; }
  bool is_in_function_of(const Place& other) const;

  Location location;  // With V8's name for the function.
  const Code* code = nullptr;
  trace::SourceText::Position in_script;
  mutable std::optional<Syntax> known_syntax;
};

struct Stack {
  std::vector<const Place*> frames;
  record::Builtin builtin = record::Builtin::kOther;  // What the innermost frame had called.

  const Place* top() const { return frames.empty() ? nullptr : frames[0]; }
  const Place* user_frame() const;
  // The innermost frame in the user's code, or else in a library, or else at all.
  const Place* best_frame() const;
  // The innermost frame that is not the runtime's.
  const Place* program_frame() const;
};

}  // namespace borescope::diagnose
