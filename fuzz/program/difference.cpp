#include "fuzz/program/difference.h"

#include <fmt/format.h>

#include <map>
#include <ranges>
#include <set>

#include "core/wasm/encoder.h"
#include "core/wasm/function_validator.h"
#include "fuzz/structure/near_valid.h"
#include "fuzz/structure/outline.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using namespace wasm;

// Instructions that share their rule, and so most likely their code in an engine.
std::string family_of(Opcode opcode) {
  const OpcodeInfo& entry = info(opcode);
  if (opcode == Opcode::kRefAsNonNull || opcode == Opcode::kBrOnNull) {
    return "ref.as_non_null or br_on_null";
  }
  if (entry.is_access()) return entry.is_atomic() ? "an atomic access" : "a load or store";
  if (!entry.has_signature || !entry.text.contains('.') || entry.text.starts_with("memory") ||
      entry.immediates == Immediates::kData || entry.immediates == Immediates::kElement) {
    return std::string(entry.text);
  }
  return entry.prefix == kSimdPrefix ? "a vector instruction" : "a numeric instruction";
}

std::string generalise_word(const std::string& word) {
  static const auto families = [] {
    std::map<std::string_view, std::string> names;
    for (std::size_t index = 0; index < kOpcodeCount; ++index) {
      names.emplace(kOpcodeTable[index].text, family_of(static_cast<Opcode>(index)));
    }
    return names;
  }();
  static const std::set<std::string_view> heaps = {
      "any",  "eq",     "struct", "array",    "func", "extern", "exn", "none",
      "null", "nofunc", "noexn",  "noextern", "ref",  "void",   "bot"};
  if (const auto found = families.find(word); found != families.end()) return found->second;
  const bool varies = word.find_first_of("0123456789") != std::string::npos ||
                      heaps.contains(word) || (word.ends_with("ref") && !word.contains('_'));
  return varies ? "" : word;
}

// The words of a message that do not change from one module to the next.
std::string generalise(std::string_view message) {
  std::string text;
  std::string word;
  int depth = 0;
  bool is_quoted = false;
  for (const unsigned char next : std::string(message) + ' ') {
    if (std::isalnum(next) != 0 || next == '_' || next == '.') {
      if (depth == 0 && !is_quoted) word += static_cast<char>(next);
      continue;
    }
    word = generalise_word(word);
    if (!word.empty()) text += (text.empty() ? "" : " ") + std::exchange(word, "");
    if (next == '"') is_quoted = !is_quoted;
    if (next == '(' || next == '[') ++depth;
    if ((next == ')' || next == ']') && depth > 0) --depth;
  }
  return text;
}

// An integer or an end is read by the same code whatever it stands for.
std::string rule_of(std::string_view message) {
  const std::size_t found = message.find(", found ");
  const std::string_view rest = found == std::string::npos ? "" : message.substr(found + 8);
  if (rest.starts_with("an integer") || rest == "the end") return "found " + generalise(rest);
  const std::size_t expected = message.find("expected");
  return generalise(message.substr(0, found).substr(expected == std::string::npos ? 0 : expected));
}

// The state in which the validator finds one instruction.
struct Point {
  std::uint32_t offset = 0;
  std::string name;
  std::vector<ValueType> stack;  // Of the innermost block.
  bool is_dead = false;
  std::optional<std::size_t> opener;  // The point at which that block began.
};

// Up to the instruction at fault. The last has no name if it cannot be read.
std::vector<Point> points_of(const Module& module, std::uint32_t function) {
  std::vector<Point> points;
  FunctionValidator validator(module);
  validator.start(function);
  while (!validator.error() && !validator.controls().empty()) {
    const ControlFrame& frame = validator.controls().back();
    const auto stack = validator.stack().subspan(frame.height);
    points.push_back({validator.offset(),
                      "",
                      {stack.begin(), stack.end()},
                      std::ranges::any_of(validator.controls(), &ControlFrame::unreachable)});
    if (!frame.is_function) {
      points.back().opener =
          std::ranges::lower_bound(points, frame.offset, {}, &Point::offset) - points.begin();
    }
    const Instruction* instruction = validator.read();
    if (instruction == nullptr) break;
    points.back().name = family_of(instruction->opcode);
    if (!is_step(instruction->opcode) && instruction->size == 1 && !frame.is_function) {
      points.back().name += fmt::format(" of {}", info(frame.opcode).text);
    }
    validator.apply();
  }
  return points;
}

// Puts new values of the same types in the place of those on the stack at `point`, down to one
// whose type the subject would refuse to see written.
Edit fresh_stack(const Outline& outline, const Point& point, Proposals barred) {
  const auto is_barred = [&](ValueType type) {
    if (type.heap() == HeapKind::kExn || type.heap() == HeapKind::kNoExn) {
      return barred.test(std::to_underlying(Proposal::kMixedExceptions));
    }
    return !type.is_defaultable() && barred.test(std::to_underlying(Proposal::kFunctionReferences));
  };
  const std::span stack(std::find_if(point.stack.rbegin(), point.stack.rend(), is_barred).base(),
                        point.stack.end());
  Encoder code;
  for (std::size_t left = stack.size(); left > 0; --left) code.opcode(Opcode::kDrop);
  for (ValueType type : stack) {
    if (type.heap() == HeapKind::kBottom) type = ValueType::reference(HeapKind::kNone, false);
    type == kBottom ? code.opcode(Opcode::kSelect) : code.raw(plain_value(type));
  }
  // The first part that starts there is the instruction, or the code that it begins.
  auto part = std::ranges::lower_bound(outline.parts(), point.offset, {}, &Part::begin);
  if (part->kind == PartKind::kCode) ++part;
  return {static_cast<std::uint32_t>(part - outline.parts().begin()),
          code.raw(outline.view(*part)).take()};
}

// An engine that accepts a wrong operand has either not checked it, or has given it a wrong type
// earlier. Making the stack afresh at each point in turn shows which, and where.
std::string blame_among(const std::vector<Point>& points, const Subject& subject,
                        Connection& connection, std::string_view bytes) {
  constexpr std::size_t kFurthestBack = 64;
  const Outline outline(bytes);
  Proposals barred = subject.abilities.lacking;
  if (!proposals_used(outline)[std::to_underlying(Proposal::kLegacyExceptions)]) {
    barred.reset(std::to_underlying(Proposal::kMixedExceptions));
  }
  for (const Point& point : points | std::views::reverse | std::views::take(kFurthestBack)) {
    std::vector<Edit> edits;
    for (const Point* at = &point; at != nullptr;
         at = at->opener ? &points[*at->opener] : nullptr) {
      edits.push_back(fresh_stack(outline, *at, barred));
    }
    const auto answer = connection.ask(outline.rewrite(std::move(edits)), false);
    if (!answer || answer->kind != Answer::Kind::kValid) continue;
    return &point == &points.back() ? point.name : "the result of " + point.name;
  }
  return "the result of an earlier instruction";
}

Difference accepted(const Subject& subject, const InspectedModule& ours, Connection& connection) {
  const ModuleError& error = *ours.error;
  Difference difference{
      .rule = rule_of(error.message), .message = error.message, .offset = error.offset};
  if (!error.function) return difference;
  const std::vector<Point> points = points_of(*ours.module, *error.function);
  if (points.empty()) return difference;
  difference.is_in_dead_code = points.back().is_dead;
  if (difference.is_in_dead_code && !subject.checks_dead_code && !points.back().name.empty()) {
    difference.rule = "unreachable code is not validated";
    difference.remark = "it checks no types there";
    return difference;
  }
  ByteReader code(ours.module->bytes,
                  {points.back().offset, ours.module->functions[*error.function].body.end});
  // Whatever is then read in the place of its types, this is the first thing wrong.
  if (code.byte("") == info(Opcode::kSelectTyped).code && code.u32("") != 1 && code.ok()) {
    difference.rule = "expected one type";
    difference.blame = "select";
    difference.remark = "it takes a select whose count of types is not 1";
  } else if (!points.back().name.empty()) {
    difference.blame = blame_among(points, subject, connection, ours.module->bytes);
    if (difference.blame != points.back().name)
      difference.remark = "it mistypes " + difference.blame;
  }
  return difference;
}

// As V8, SpiderMonkey, JavaScriptCore and WABT each write it.
std::optional<std::uint32_t> offset_in(std::string_view message) {
  for (const auto& [lead, base] : {std::pair{std::string_view("@+"), 10},
                                   {"at offset ", 0},
                                   {"Module doesn't parse at byte ", 10},
                                   {"module.wasm:0", 16}}) {
    const std::size_t at = message.rfind(lead);
    // JavaScriptCore counts from the start of a function that it names.
    if (at == std::string::npos || message.contains("in function at index")) continue;
    return std::strtoul(std::string(message.substr(at + lead.size())).c_str(), nullptr, base);
  }
  return std::nullopt;
}

// What a message says after the names of the call, the file and the function.
std::string reason_in(std::string_view message) {
  for (const std::string_view lead : {"(): ", " failed: ", "error: ", "validate: "}) {
    if (const auto at = message.find(lead); at != std::string::npos) {
      message.remove_prefix(at + lead.size());
    }
  }
  if (message.starts_with("WebAssembly.Module") && message.contains(": ")) {
    message.remove_prefix(message.find(": ") + 2);
  }
  for (const std::string_view tail : {" @+", ", in function at index", " (evaluating"}) {
    message = message.substr(0, message.rfind(tail));
  }
  return std::string(message);
}

Difference refused(const Module& module, const Answer& answer, Connection& connection) {
  const std::string reason = reason_in(answer.describe());
  Difference difference{.kind = Difference::Kind::kRefusesValid,
                        .rule = generalise(reason),
                        .message = reason,
                        .offset = offset_in(answer.message)};
  // Nothing in a custom section may make a module invalid, so there it is one fault whatever it
  // says.
  const Section* custom = module.find_section(SectionId::kCustom);
  if (custom == nullptr) return difference;
  Sections sections(module.bytes);
  sections.erase(SectionId::kCustom);
  const auto again = connection.ask(sections.encode(), true);
  if (again && (again->kind == Answer::Kind::kValid || reason_in(again->describe()) != reason)) {
    difference.rule = "a custom section is validated";
    difference.remark = fmt::format("it validates the custom section \"{}\"", custom->name);
  }
  return difference;
}

// The signal, and the first line that says anything.
std::string crash_rule(std::string_view message) {
  std::string rule(message.substr(0, message.find('\n')));
  for (const auto line : std::views::split(message, '\n') | std::views::drop(1)) {
    const std::string words = generalise(std::string_view(line));
    if (!words.empty() && !words.starts_with("Fatal error in")) return rule + ": " + words;
  }
  return rule;
}

}  // namespace

std::string_view to_string(Difference::Kind kind) {
  constexpr std::array kNames = {"accepts-invalid", "refuses-valid", "crash", "hang"};
  return kNames.at(std::to_underlying(kind));
}

std::string Difference::key() const {
  return fmt::format("{}: {}{}{}", to_string(kind), blame, blame.empty() ? "" : ": ", rule);
}

std::optional<Difference> find_difference(const Subject& subject, Connection& connection,
                                          const std::string& bytes) {
  const InspectedModule ours = inspect_module(bytes);
  const Result<Answer> answer = connection.ask(bytes, !ours.error);
  if (!answer) return std::nullopt;
  if (answer->kind == Answer::Kind::kHung) {
    return Difference{.kind = Difference::Kind::kHang, .message = answer->message};
  }
  if (answer->kind == Answer::Kind::kCrashed) {
    const std::string rule = crash_rule(answer->message);
    return Difference{.kind = Difference::Kind::kCrash, .rule = rule, .message = rule};
  }
  if ((answer->kind == Answer::Kind::kValid) == !ours.error || excuse(subject.abilities, ours)) {
    return std::nullopt;
  }
  if (ours.error) return accepted(subject, ours, connection);
  return refused(*ours.module, *answer, connection);
}

}  // namespace borescope::fuzz
