#include "core/inspector/snapshot.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <nlohmann/json.hpp>

#include "core/inspector/failure.h"
#include "core/trace/json_cursor.h"

namespace borescope::inspector {
namespace {

using heap::EdgeKind;

// No name that a path could show is longer. The rest of the strings are the program's data.
constexpr std::size_t kMaxNameBytes = 200;

void require(bool condition) {
  if (!condition) throw Failure("the heap snapshot is damaged");
}

bool is_numbered(EdgeKind kind) {
  return kind == EdgeKind::kElement || kind == EdgeKind::kHidden;
}

// A flat array of numbers, whose columns differ between versions of V8.
class Rows {
 public:
  Rows(std::string_view array, const nlohmann::json& columns)
      : columns_(columns.get<std::vector<std::string>>()), row_(columns_.size()), rest_(array) {
    require(!columns_.empty());
  }

  std::size_t count() const { return (std::ranges::count(rest_, ',') + 1) / row_.size(); }
  std::size_t width() const { return row_.size(); }

  // The cell of that column, in whichever row is current.
  const std::uint64_t& cell(std::string_view column) const {
    const auto found = std::ranges::find(columns_, column);
    require(found != columns_.end());
    return row_[found - columns_.begin()];
  }

  bool next() {
    const char* at = rest_.data();
    const char* const end = at + rest_.size();
    for (std::uint64_t& value : row_) {
      while (at != end && (*at < '0' || *at > '9')) ++at;
      if (at == end) return false;
      at = std::from_chars(at, end, value).ptr;
    }
    rest_ = {at, end};
    return true;
  }

 private:
  std::vector<std::string> columns_;
  std::vector<std::uint64_t> row_;
  std::string_view rest_;
};

std::vector<std::string> read_strings(std::string_view array) {
  std::vector<std::string> strings;
  trace::JsonCursor cursor(array);
  require(cursor.take('['));
  for (std::string_view body; cursor.string(body); cursor.take(',')) {
    strings.push_back(trace::unescaped(body.substr(0, kMaxNameBytes)));
  }
  return strings;
}

}  // namespace

Snapshot::Snapshot(std::string_view json) {
  std::map<std::string_view, std::string_view> parts;
  trace::JsonCursor cursor(json);
  require(cursor.object([&](std::string_view key) { return cursor.value(parts[key]); }));
  const nlohmann::json head = nlohmann::json::parse(parts["snapshot"], nullptr, false);
  require(head.contains("meta"));
  const nlohmann::json& meta = head["meta"];
  strings_ = read_strings(parts["strings"]);

  Rows nodes(parts["nodes"], meta.at("node_fields"));
  Rows edges(parts["edges"], meta.at("edge_fields"));
  objects_.resize(nodes.count());
  references_.resize(edges.count());
  require(!objects_.empty());
  const auto object_at = [&](std::uint64_t offset) {
    require(offset / nodes.width() < objects_.size());
    return &objects_[offset / nodes.width()];
  };
  const auto &type = nodes.cell("type"), &name = nodes.cell("name"), &id = nodes.cell("id");
  const auto &count = nodes.cell("edge_count"), &edge_type = edges.cell("type");
  const auto &key = edges.cell("name_or_index"), &to = edges.cell("to_node");
  std::span<Reference> unread = references_;
  for (Object& each : objects_) {
    require(nodes.next() && name < strings_.size() && count <= unread.size());
    each = {unread.first(count), strings_[name], static_cast<std::uint32_t>(id),
            static_cast<heap::NodeKind>(type)};
    for (Reference& reference : unread.first(count)) {
      require(edges.next());
      reference = {&each, object_at(to), static_cast<std::uint32_t>(key),
                   static_cast<EdgeKind>(edge_type)};
      require(is_numbered(reference.kind) || key < strings_.size());
    }
    unread = unread.subspan(count);
  }

  Rows places(parts["locations"], meta.at("location_fields"));
  const auto &object = places.cell("object_index"), &script = places.cell("script_id");
  for (const auto &line = places.cell("line"), &column = places.cell("column"); places.next();) {
    const Object* placed = object_at(object);
    if (placed->kind != heap::NodeKind::kClosure) continue;
    starts_[placed] = {static_cast<int>(script), static_cast<int>(line), static_cast<int>(column)};
  }
}

std::string_view Snapshot::key(const Reference& reference) const {
  return is_numbered(reference.kind) ? std::string_view() : strings_[reference.key];
}

const Snapshot::Object* Snapshot::field(const Object* of, std::string_view name) const {
  if (!of) return nullptr;
  for (const Reference& each : of->references) {
    const bool named = each.kind == EdgeKind::kInternal || each.kind == EdgeKind::kProperty;
    if (named && strings_[each.key] == name) return each.to;
  }
  return nullptr;
}

std::optional<Position> Snapshot::start_of(const Object& function) const {
  const auto found = starts_.find(&function);
  return found == starts_.end() ? std::nullopt : std::optional(found->second);
}

std::string Snapshot::name(const heap::Node* node) const {
  return std::string(object(node)->name);
}

int Snapshot::edge_count(const heap::Node* node) const {
  return static_cast<int>(object(node)->references.size());
}

const heap::Edge* Snapshot::edge(const heap::Node* node, int index) const {
  return as_edge(object(node)->references[index]);
}

std::string Snapshot::name(const heap::Edge* edge) const {
  const Reference& named = reference(edge);
  return is_numbered(named.kind) ? std::to_string(named.key) : strings_[named.key];
}

}  // namespace borescope::inspector
