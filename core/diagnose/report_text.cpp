#include <fmt/color.h>
#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/base/text.h"
#include "core/diagnose/report.h"
#include "core/diagnose/wording.h"

namespace borescope::diagnose {
namespace {

constexpr std::size_t kWidth = 100;
constexpr std::size_t kMaxShownLinks = 24;
constexpr std::size_t kMaxShownFindings = 10;
constexpr std::size_t kMaxShownParked = 20;
constexpr std::size_t kMaxShownNativeFrames = 14;

std::string as_shown(std::string_view code) {
  std::string line(code);
  std::ranges::replace(line, '\t', ' ');
  return printable(line);
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

class TextReport {
 public:
  TextReport(const Diagnosis& diagnosis, bool colour) : diagnosis_(diagnosis), colour_(colour) {}

  std::string write() {
    if (diagnosis_.tree) {
      write_tree(*diagnosis_.tree);
    } else {
      write_findings();
    }
    for (const std::string& limit : diagnosis_.limits) write_note("limit", limit);
    return std::move(text_);
  }

 private:
  void write_tree(const std::vector<Branch>& tree) {
    if (tree.empty()) text_ += "No call is suspended.\n";
    std::vector<bool> has_later_sibling(tree.size());
    std::vector<bool> open;  // By depth.
    for (std::size_t index = tree.size(); index-- > 0;) {
      open.resize(tree[index].depth + 1);
      has_later_sibling[index] = open.back();
      open.back() = true;
    }
    for (const auto& [branch, goes_on] : std::views::zip(tree, has_later_sibling)) {
      open.resize(branch.depth + 1);
      open.back() = goes_on;
      for (std::size_t depth = 1; depth < branch.depth; ++depth)
        text_ += open[depth] ? "│  " : "   ";
      if (branch.depth > 0) text_ += goes_on ? "├─ " : "└─ ";
      if (branch.count > 1)
        text_ += styled(fmt::format("{} × ", branch.count), fmt::emphasis::bold);
      text_ += printable(branch.what);
      if (branch.at)
        text_ += "  " + styled(short_place(*branch.at), fmt::fg(fmt::terminal_color::blue));
      text_ += '\n';
    }
  }

  void write_findings() {
    const bool any_blocks = std::ranges::any_of(diagnosis_.findings, &Finding::blocks_root);
    if (!any_blocks) write_empty_verdict();
    std::size_t shown = 0;
    for (const Finding& finding : diagnosis_.findings) {
      if (finding.blocks_root && ++shown > kMaxShownFindings) continue;
      write_finding(finding);
    }
    if (shown > kMaxShownFindings) {
      write_note("note", fmt::format("`why --json` lists {} more.", shown - kMaxShownFindings));
    }
  }

  std::string styled(std::string_view text, fmt::text_style style) const {
    return colour_ ? fmt::format(style, "{}", text) : std::string(text);
  }

  static fmt::text_style bold(fmt::terminal_color colour) {
    return fmt::emphasis::bold | fmt::fg(colour);
  }

  void write_empty_verdict() {
    const bool ok = diagnosis_.verdict == Verdict::kOk;
    text_ += styled(name_of(diagnosis_.verdict),
                    bold(ok ? fmt::terminal_color::green : fmt::terminal_color::yellow));
    text_ += ok ? ": nothing that was meant to finish is blocked\n"
                : ": this trace cannot say whether anything hung\n";
    for (const Clue& call : diagnosis_.parked | std::views::take(kMaxShownParked)) {
      text_ += "  " + styled("parked:", fmt::emphasis::bold) + " ";
      text_ += (call.at ? short_place(*call.at) + ": " : "") + printable(call.what) + "\n";
    }
    if (diagnosis_.parked.size() > kMaxShownParked) {
      write_note("note", fmt::format("`why --json` lists {} more.",
                                     diagnosis_.parked.size() - kMaxShownParked));
    }
    write_keeps_alive();
    if (diagnosis_.looked_at.empty()) return;
    write_note("looked at", diagnosis_.looked_at);
    write_note("help", diagnosis_.try_next);
  }

  void write_keeps_alive() {
    const std::vector<Clue>& clues = diagnosis_.keeps_alive;
    if (clues.empty()) return;
    text_ += "\n  " + styled("kept alive by:", fmt::emphasis::bold);
    for (const Clue& clue : clues | std::views::take(kMaxShownFindings)) {
      if (clue.at) {
        write_place(*clue.at, clue.what, '^');
      } else {
        write_wrapped("\n  - ", "    ", clue.what);
      }
    }
    text_ += '\n';
    if (clues.size() > kMaxShownFindings) {
      write_note("note",
                 fmt::format("`why --json` lists {} more.", clues.size() - kMaxShownFindings));
    }
  }

  void write_finding(const Finding& finding) {
    const std::string_view verdict = verdict_of(finding);
    const auto colour = verdict == "hung" ? fmt::terminal_color::red : fmt::terminal_color::yellow;
    const std::string count = finding.count > 1 ? fmt::format(" ({} waiters)", finding.count) : "";
    text_ += styled(fmt::format("{}[{}]", verdict, name_of(finding.cause)), bold(colour));
    text_ += styled(": " + printable(headline(finding)) + count, fmt::emphasis::bold) + "\n";
    write_wrapped("  ", "  ", finding.summary);
    write_culprit(finding);
    write_chain(finding);
    const auto is_new = [&](const Location& at) {
      return at.origin != Location::Origin::kRuntime &&
             std::ranges::none_of(finding.culprit, [&](const Clue& clue) {
               return clue.at->line == at.line && clue.at->file == at.file;
             });
    };
    if (finding.origin && !finding.cycle_to && is_new(*finding.origin)) {
      write_place(*finding.origin, "the promise was made here", '-');
    }
    for (const Clue& item : finding.evidence) {
      if (item.at && is_new(*item.at)) write_place(*item.at, item.what, '-');
    }
    text_ += '\n';
    for (const Clue& item : finding.evidence) {
      if (!item.at) write_note("note", item.what);
    }
    if (!finding.held_by.empty()) write_note("held by", spelled_path(finding.held_by));
    if (!finding.native_stack.empty()) write_note("thread", fmt::format("{} is in", finding.tid));
    for (const std::string& frame :
         finding.native_stack | std::views::take(kMaxShownNativeFrames)) {
      text_ += "      " + printable(frame) + "\n";
    }
    if (finding.culprit.empty()) write_note("help", finding.advice);
    if (!text_.ends_with("\n\n")) text_ += '\n';
  }

  void write_culprit(const Finding& finding) {
    last_shown_ = nullptr;
    if (finding.culprit.empty()) return;
    text_ += "\n  " + styled("culprit:", fmt::emphasis::bold);
    for (const Clue& clue : finding.culprit) write_place(*clue.at, clue.what, '^');
    text_ += '\n';
    write_note("help", finding.advice);
    if (!finding.chain.empty()) text_ += "\n  " + styled("waits:", fmt::emphasis::bold);
    last_shown_ = nullptr;
  }

  void write_chain(const Finding& finding) {
    const std::vector<Link>& chain = finding.chain;
    const bool any_user = std::ranges::contains(chain, Location::Origin::kUser,
                                                [](const Link& link) { return link.at.origin; });
    std::size_t innermost = chain.size() - 1;
    while (any_user && chain[innermost].at.origin != Location::Origin::kUser) --innermost;
    // A `then` further in is only what that await waits for.
    for (std::size_t index = innermost;
         index < chain.size() && chain[innermost].verb != Link::Verb::kRuns; --index) {
      if (chain[index].verb != Link::Verb::kAwaits ||
          chain[index].at.origin != chain[innermost].at.origin)
        continue;
      innermost = index;
      break;
    }
    std::size_t skipped = 0;
    const auto flush_skipped = [&] {
      if (skipped == 0) return;
      text_ +=
          styled(fmt::format("\n  ... through {} more wait{}\n", skipped, skipped == 1 ? "" : "s"),
                 fmt::emphasis::faint);
      skipped = 0;
      last_shown_ = nullptr;
    };
    for (std::size_t index = 0; index < chain.size(); ++index) {
      const Link& link = chain[index];
      const bool in_the_middle =
          index >= kMaxShownLinks / 2 && index + kMaxShownLinks / 2 < chain.size();
      const bool in_a_library = any_user && link.at.origin != Location::Origin::kUser;
      if ((in_the_middle || in_a_library) && finding.cycle_to != index) {
        ++skipped;
        continue;
      }
      flush_skipped();
      std::string label(name_of(link.verb));
      if (index == innermost) label = link.verb == Link::Verb::kRuns ? "runs here" : "stuck here";
      if (link.repeats > 1) label += fmt::format(", {} levels deep", link.repeats);
      if (finding.cycle_to == index && index + 1 != chain.size())
        label += " (the cycle starts here)";
      if (finding.cycle_to && index + 1 == chain.size()) {
        label += ", waiting for " + short_place(chain[*finding.cycle_to].at);
      }
      write_place(link.at, label, '^');
    }
    flush_skipped();
  }

  std::string short_place(const Location& at) const {
    std::string_view file = at.file;
    const std::string folder = diagnosis_.folder + "/";
    if (folder.size() > 1 && file.starts_with(folder)) file.remove_prefix(folder.size());
    return printable(fmt::format("{}:{}:{}", file, at.line, at.column));
  }

  void write_place(const Location& at, std::string_view label, char underline) {
    const auto frame = bold(fmt::terminal_color::blue);
    // A second remark about one line goes under the first.
    const bool same_line = last_shown_ && last_shown_->file == at.file &&
                           last_shown_->line == at.line && at.excerpt_column == 1 &&
                           last_shown_->excerpt_column == 1;
    last_shown_ = nullptr;
    if (!same_line) text_ += "\n  " + styled("-->", frame) + " " + short_place(at);
    if (!same_line && !at.function.empty()) text_ += ", in " + printable(at.function);
    auto lines = at.excerpt | std::views::split('\n') | std::views::drop(at.line - at.excerpt_line);
    if (at.excerpt_line == 0 || at.line < at.excerpt_line || lines.empty()) {
      text_ += ": " + printable(label) + "\n";
      return;
    }
    const std::string_view line(lines.front());
    std::size_t offset = 0;
    for (std::uint32_t column = at.excerpt_column; offset < line.size(); ++offset) {
      const auto byte = static_cast<unsigned char>(line[offset]);
      if ((byte & 0xc0) == 0x80) continue;
      if (column >= at.column) break;
      column += byte >= 0xf0 ? 2 : 1;
    }
    const auto word = line.substr(offset) | std::views::take_while([](unsigned char letter) {
                        return std::isalnum(letter) || letter == '_' || letter == '$';
                      });
    const std::string marks(std::max<std::size_t>(std::ranges::distance(word), 1), underline);
    const auto mark_style =
        bold(underline == '^' ? fmt::terminal_color::red : fmt::terminal_color::cyan);
    if (!same_line)
      text_ += "\n" + styled(fmt::format("{:>5} |", at.line), frame) + " " + as_shown(line) + "\n";
    last_shown_ = &at;
    text_ +=
        styled("      |", frame) + std::string(width_of(as_shown(line.substr(0, offset))) + 1, ' ');
    text_ += styled(marks + " " + printable(label), mark_style) + "\n";
  }

  void write_note(std::string_view kind, const std::string& note) {
    text_ += "  " + styled(fmt::format("{}:", kind), fmt::emphasis::bold);
    write_wrapped(" ", std::string(kind.size() + 4, ' '), note);
  }

  void write_wrapped(std::string_view lead, const std::string& indent,
                     const std::string& sentence) {
    text_ += lead;
    std::size_t column = indent.size();
    const std::string plain = printable(sentence);
    for (const auto word : plain | std::views::split(' ')) {
      const bool first = word.data() == plain.data();
      const bool breaks = !first && column + word.size() >= kWidth;
      if (!first) text_ += breaks ? "\n" + indent : " ";
      column = (breaks ? indent.size() : column) + word.size() + 1;
      text_ += std::string_view(word);
    }
    text_ += '\n';
  }

  const Diagnosis& diagnosis_;
  bool colour_;
  const Location* last_shown_ = nullptr;
  std::string text_;
};

}  // namespace

std::string headline(const Finding& finding) {
  const Root& root = finding.root;
  const std::string age = spelled_duration(root.age_seconds * 1e6);
  if (root.kind == Root::Kind::kTest) return fmt::format("test \"{}\" did not finish", root.name);
  if (root.is_begun) return fmt::format("the answer to {} stopped {} ago", root.name, age);
  if (root.kind == Root::Kind::kRequest && root.age_seconds == 0)
    return root.name + " has no answer yet";
  if (root.kind == Root::Kind::kRequest)
    return fmt::format("{} has had no answer for {}", root.name, age);
  if (root.kind == Root::Kind::kModule) return "a top-level await did not finish";
  if (root.kind == Root::Kind::kScript) return "the script's promise did not settle";
  if (root.kind == Root::Kind::kReaction) return "a promise's reactions did not run";
  if (root.kind == Root::Kind::kBackground) return "a promise is pending, and blocks no root";
  if (root.kind != Root::Kind::kCall) return "the program's thread is stuck";
  return (root.name.empty() ? "an async call" : root.name + "()") + " did not finish";
}

std::string_view verdict_of(const Finding& finding) {
  if (!finding.blocks_root) return "pending";
  return finding.certain ? "hung" : "waiting";
}

std::string spelled_path(const std::vector<std::string>& names) {
  std::string path;
  for (const std::string& name : names) {
    path.append(path.empty() || name.starts_with('[') ? "" : ".").append(name);
  }
  return path;
}

std::string report_text(const Diagnosis& diagnosis, bool colour) {
  return TextReport(diagnosis, colour).write();
}

}  // namespace borescope::diagnose
