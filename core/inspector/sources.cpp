#include "core/inspector/sources.h"

#include <algorithm>
#include <set>

#include "core/source/callees.h"
#include "core/source/names.h"
#include "core/source/waits.h"

namespace borescope::inspector {
namespace {

constexpr std::size_t kMaxSearchedBytes = 16 << 20;
constexpr std::size_t kMaxClues = 64;

// The names of what an await calls: `lock` for `await this.lock.acquire()`.
void add_awaited_names(source::Node position, std::set<std::string>& clues) {
  const source::Node operand = source::suspension_at(position).node.first();
  for (const source::Node call : source::calls_behind(operand)) {
    const source::Node target = source::target_of(call);
    // No lock is as widely used as `fetch` or `Promise`.
    const bool is_global = target.is(source::Kind::kName) && !target.declaration();
    if (!is_global) clues.emplace(source::word_of(target));
  }
}

bool has_word(std::string_view text, std::string_view word) {
  const auto is_letter_at = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at]));
  };
  for (std::size_t at = text.find(word); at != text.npos; at = text.find(word, at + word.size())) {
    if (!is_letter_at(at - 1) && !is_letter_at(at + word.size())) return true;
  }
  return false;
}

std::set<std::string> clues_in(Halt& halt, std::span<Wait* const> waits) {
  std::set<std::string> clues;
  std::map<int, std::set<Position>> awaits;
  for (const Wait* wait : waits) {
    const Script* script = wait->position ? halt.script(wait->position->script) : nullptr;
    if (!script || script->author != trace::Origin::kUser) continue;
    if (wait->kind == record::PromiseKind::kModule) {
      clues.insert(script->url.substr(script->url.rfind('/') + 1));
    }
    if (wait->generator) awaits[wait->position->script].insert(*wait->position);
  }
  for (const auto& [id, positions] : awaits) {
    const Script& script = *halt.script(id);
    const trace::SourceText text(halt.source(id), {script.first_line, script.first_column});
    const source::Tree tree(text.text());
    for (const Position& at : positions) {
      const std::size_t offset = text.offset_of({at.line + 1U, at.column + 1U});
      if (offset >= text.text().size() || clues.size() >= kMaxClues) continue;
      add_awaited_names(tree.at(offset), clues);
    }
  }
  clues.erase("");
  return clues;
}

}  // namespace

void write_related_sources(Halt& halt, std::span<Wait* const> waits, Rows& rows) {
  const std::set<std::string> clues = clues_in(halt, waits);
  std::size_t searched = 0;
  for (const int id : clues.empty() ? std::vector<int>() : halt.own_scripts()) {
    const std::string& text = halt.source(id);
    if (std::ranges::any_of(clues, [&](const std::string& clue) { return has_word(text, clue); })) {
      rows.script(id);
    }
    if ((searched += text.size()) > kMaxSearchedBytes) break;
  }
}

}  // namespace borescope::inspector
