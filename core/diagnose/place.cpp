#include "core/diagnose/place.h"

#include <algorithm>

#include "core/source/names.h"

namespace borescope::diagnose {

const source::Tree& Code::tree() const {
  if (!tree_) tree_ = std::make_unique<source::Tree>(script.text.text());
  return *tree_;
}

// A minifier renames functions, and its map leads from each name to the one that was written.
std::string Code::authors_name(source::Node function) const {
  const std::string_view name = source::name_of_function(function);
  if (name.empty() || !script.map) return std::string(name);
  const std::string_view written = script.word_at(
      script.place_of(script.text.position_of(name.data() - script.text.text().data())));
  const bool is_keyword = written == "async" || written == "function" || written == "const";
  return std::string(written.empty() || is_keyword ? name : written);
}

Location Code::location_at(std::size_t offset) const {
  const trace::AuthorsPlace place = script.place_of(script.text.position_of(offset));
  trace::Excerpt excerpt = script.excerpt_of(place);
  const source::Node node = tree().at(offset);
  return {place.file,
          place.line,
          place.column,
          authors_name(node.is_function() && node.start() != offset ? node : node.function()),
          place.origin,
          std::move(excerpt.text),
          excerpt.first_line,
          excerpt.first_column};
}

const Syntax& Place::syntax() const {
  if (known_syntax) return *known_syntax;
  Syntax& syntax = known_syntax.emplace(Syntax{.shown = location});
  const std::size_t offset = code ? code->script.text.offset_of(in_script) : std::string::npos;
  if (offset == std::string::npos) return syntax;
  syntax.node = code->tree().at(offset);
  syntax.call = source::call_at(syntax.node);
  // V8 puts the call of a method that is named like a keyword, such as `catch`, at its bracket.
  const bool at_bracket =
      syntax.node.is(source::Kind::kArguments) && source::receiver_of(syntax.call);
  syntax.shown = code->location_at(at_bracket ? source::focus_of(syntax.call).start() : offset);
  const source::Suspension suspension = source::suspension_at(syntax.node);
  syntax.wait = suspension.node ? suspension.node : syntax.call;
  if (suspension.node) syntax.await = code->location_at(suspension.keyword_offset());
  syntax.awaited = suspension.is_direct;
  syntax.empty_executor = source::has_empty_executor(syntax.call);
  if (syntax.wait) syntax.shape = source::shape_of(syntax.wait);
  return syntax;
}

bool Place::is_in_function_of(const Place& other) const {
  if (this == &other) return true;
  if (location.file != other.location.file) return false;
  if (syntax().node) return syntax().node.function() == other.syntax().node.function();
  return !location.function.empty() && location.function == other.location.function;
}

const Place* Stack::user_frame() const {
  const auto found = std::ranges::find_if(frames, &Place::is_user);
  return found == frames.end() ? nullptr : *found;
}

const Place* Stack::best_frame() const {
  const auto best = std::ranges::min_element(
      frames, {}, [](const Place* frame) { return frame->location.origin; });
  return best == frames.end() ? nullptr : *best;
}

const Place* Stack::program_frame() const {
  const auto found = std::ranges::find_if_not(frames, &Place::is_runtime);
  return found == frames.end() ? nullptr : *found;
}

}  // namespace borescope::diagnose
