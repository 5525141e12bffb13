#include "fuzz/structure/minimiser.h"

#include <algorithm>
#include <unordered_set>

#include "fuzz/structure/outline.h"

namespace borescope::fuzz {
namespace {

class Minimiser {
 public:
  Minimiser(std::string bytes, const std::function<bool(const std::string&)>& still_shows,
            std::chrono::steady_clock::time_point deadline)
      : best_(std::move(bytes)), still_shows_(still_shows), deadline_(deadline) {}

  std::string run() {
    // The coarse passes come first, so that the fine ones have little to do.
    while (pass(&Minimiser::remove_section) + pass(&Minimiser::shorten_vector) +
               pass(&Minimiser::shorten_code) + pass(&Minimiser::simplify) >
           0) {
    }
    return best_;
  }

 private:
  using enum PartKind;
  using Step = bool (Minimiser::*)(const Outline&, std::uint32_t);

  bool is_late() const { return std::chrono::steady_clock::now() > deadline_; }

  // Goes backwards, since a change then leaves alone the numbers of the parts that are still due.
  int pass(Step step) {
    int changes = 0;
    for (std::size_t left = SIZE_MAX; left > 0 && !is_late();) {
      const std::string bytes = best_;
      const Outline outline(bytes);
      left = std::min(left, outline.parts().size());
      while (left > 0 && !(this->*step)(outline, left - 1)) --left;
      changes += left > 0 ? 1 : 0;
    }
    return changes;
  }

  bool keeps(const Outline& outline, std::vector<Edit> edits) {
    if (is_late()) return false;
    std::string bytes = outline.rewrite(std::move(edits));
    const bool is_simpler =
        bytes.size() != best_.size() ? bytes.size() < best_.size() : weight(bytes) < weight(best_);
    if (!is_simpler || !tried_.insert(std::hash<std::string>()(bytes)).second) return false;
    if (!still_shows_(bytes)) return false;
    best_ = std::move(bytes);
    return true;
  }

  // Zeros and i32 are the plainest bytes.
  static std::size_t weight(std::string_view bytes) {
    std::size_t sum = 0;
    for (const unsigned char byte : bytes) sum += byte == 0x7f ? 0x41 : byte;
    return sum;
  }

  bool remove_section(const Outline& outline, std::uint32_t index) {
    return outline.parts()[index].kind == kSection &&
           (keeps(outline, {{index}}) || keeps(outline, outline.removal(index)));
  }

  bool shorten_vector(const Outline& outline, std::uint32_t index) {
    if (outline.parts()[index].kind != kVector) return false;
    const std::vector<std::uint32_t> entries = outline.children(index);
    if (entries.size() < 2 || is_late()) return false;
    for (std::size_t kept = 1; kept + 1 < entries.size(); kept = (kept + entries.size()) / 2) {
      std::vector<Edit> edits;
      for (std::size_t at = kept; at < entries.size(); ++at) edits.push_back({entries[at], "", -1});
      if (keeps(outline, std::move(edits))) return true;
    }
    for (std::size_t at = entries.size() - 1; at > 0 && !is_late(); --at) {
      if (keeps(outline, outline.removal(entries[at])) || remove_local(outline, entries[at]))
        return true;
    }
    return false;
  }

  // A parameter or a group of locals, which the locals after it move down to replace.
  bool remove_local(const Outline& outline, std::uint32_t entry) {
    const Part& removed = outline.parts()[entry];
    if (removed.space != Space::kNone ||
        (removed.section != wasm::SectionId::kType && removed.section != wasm::SectionId::kCode)) {
      return false;
    }
    std::vector<Edit> edits = {{entry, "", -1}};
    for (std::uint32_t index = 0; const Part& part : outline.parts()) {
      if (part.space == Space::kLocal && part.value != 0)
        edits.push_back({index, encode_as(part, part.value - 1)});
      ++index;
    }
    return keeps(outline, std::move(edits));
  }

  bool shorten_code(const Outline& outline, std::uint32_t index) {
    constexpr std::size_t kEveryLengthBelow = 12;
    if (outline.parts()[index].kind != kCode) return false;
    const std::vector<std::uint32_t> code = outline.children(index);
    if (code.empty()) return false;
    for (std::size_t length = code.size() - 1; length > 0 && !is_late();
         length = length > kEveryLengthBelow ? length * 2 / 3 : length - 1) {
      const std::size_t stride = length > kEveryLengthBelow ? length / 4 : 1;
      // The last instruction is the `end`.
      for (std::size_t end = code.size() - 1; end >= length && !is_late(); end -= stride) {
        std::vector<Edit> edits;
        for (std::size_t at = end - length; at < end; ++at) edits.push_back({code[at]});
        if (keeps(outline, edits)) return true;
        edits.front().bytes = std::string(1, '\0');  // unreachable
        if (keeps(outline, edits)) return true;
      }
    }
    return unwrap_block(outline, code);
  }

  bool unwrap_block(const Outline& outline, const std::vector<std::uint32_t>& code) {
    std::vector<std::vector<Edit>> open;
    for (const std::uint32_t index : code) {
      const auto opcode = static_cast<wasm::Opcode>(outline.parts()[index].value);
      const wasm::Immediates immediates = info(opcode).immediates;
      if (immediates == wasm::Immediates::kBlock || immediates == wasm::Immediates::kTryTable) {
        open.push_back({{index}});
      } else if (!open.empty() && !is_step(opcode)) {
        open.back().push_back({index});
        if (opcode != wasm::Opcode::kEnd && opcode != wasm::Opcode::kDelegate) continue;
        std::vector<Edit> edits = std::move(open.back());
        open.pop_back();
        if (keeps(outline, edits)) return true;
        // Or the block stays, as a plain one.
        edits.front().bytes =
            "\x02" + std::string(outline.view(outline.parts()[edits.front().part + 2]));
        edits.back().bytes = "\x0b";
        if (keeps(outline, edits)) return true;
      }
    }
    return false;
  }

  bool simplify(const Outline& outline, std::uint32_t index) {
    const Part& part = outline.parts()[index];
    const auto becomes = [&](std::string bytes) {
      return keeps(outline, {{index, std::move(bytes)}});
    };
    constexpr std::uint32_t kHeaderSize = 8;
    if (part.begin < kHeaderSize) return false;
    switch (part.kind) {
      case kModule:
      case kSection:
      case kSized:
      case kVector:
      case kEntry:
      case kCode:
      case kOpcode:
        return false;
      case kInstruction:
        return becomes({"\x41\0", 2});  // i32.const 0
      case kValueType:
        return becomes("\x7f") || becomes("\x70") || becomes("\x6e");
      case kBlockType:
        return becomes("\x40");
      case kName:
      case kBytes:
        return becomes("") || becomes(std::string(part.size(), '\0')) ||
               becomes(std::string(outline.view(part).substr(0, part.size() / 2)));
      case kLimitsFlags:
        return (part.value & 1) != 0 && index + 2 < outline.parts().size() &&
               keeps(outline, {{index, encode_as(part, part.value & 4)}, {index + 2}});
      case kLength:
      case kCount:
      case kHeapType:
        return becomes(encode_as(part, part.value));
      default:
        return becomes(encode_as(part, 0)) || becomes(encode_as(part, part.value / 2)) ||
               (part.kind == kIndex && becomes(encode_as(part, part.value - 1))) ||
               becomes(encode_as(part, part.value));
    }
  }

  std::string best_;
  const std::function<bool(const std::string&)>& still_shows_;
  const std::chrono::steady_clock::time_point deadline_;
  std::unordered_set<std::size_t> tried_;
};

}  // namespace

std::string minimise_module(std::string bytes,
                            const std::function<bool(const std::string&)>& still_shows,
                            std::chrono::steady_clock::time_point deadline) {
  return Minimiser(std::move(bytes), still_shows, deadline).run();
}

}  // namespace borescope::fuzz
