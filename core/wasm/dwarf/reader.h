#pragma once

// Units, entries and attributes, from libdwarf. For one thread at a time.

#include <dwarf.h>
#include <libdwarf.h>

#include <deque>
#include <memory>
#include <set>

#include "core/wasm/dwarf/model.h"

namespace borescope::dwarf {

struct Attribute {
  enum class Form : std::uint8_t {
    kUnsigned,
    kSigned,
    kAddress,
    kText,
    kBlock,
    kReference,
    kSectionOffset,
    kListIndex,
  };
  std::uint16_t name = 0;
  Form form = Form::kUnsigned;
  std::uint64_t number = 0;
  std::string_view bytes;
};

struct Unit {
  struct Node {
    std::uint32_t offset = 0;
    std::uint32_t parent = 0;
    std::uint32_t end = 0;  // The index after its last descendant.
    std::uint16_t tag = 0;
    std::unique_ptr<std::vector<Attribute>> attributes;  // Once they are asked for.
  };

  std::uint32_t index = 0;
  wasm::ByteRange bytes;  // In .debug_info.
  std::uint32_t root = 0;
  std::uint16_t version = 0;
  std::uint16_t address_size = 0;
  bool is_rust = false;
  bool is_c = false;
  std::vector<Attribute> attributes;  // Of its root.
  std::vector<Node> nodes;            // In order of offset. Empty until it is read.
  std::optional<std::vector<std::string>> files;
};

class Reader;

// A handle. An empty one has no tag, no attributes and no relatives.
class Entry {
 public:
  Entry() = default;
  Entry(Reader& reader, Unit& unit, std::uint32_t index)
      : reader_(&reader), unit_(&unit), index_(index) {}

  explicit operator bool() const { return unit_ != nullptr; }
  Unit& unit() const { return *unit_; }
  std::uint32_t offset() const { return node().offset; }
  std::uint16_t tag() const { return *this ? node().tag : 0; }
  Entry parent() const;
  std::vector<Entry> children() const;

  std::span<const Attribute> attributes() const;
  const Attribute* own(std::uint16_t name) const;
  // The entry that this one completes or is an instance of.
  Entry origin() const;
  // These look through origins too.
  const Attribute* find(std::uint16_t name) const;
  std::optional<std::uint64_t> number(std::uint16_t name) const;
  Entry reference(std::uint16_t name) const;
  std::string_view name() const;
  // "game::Scene::add"
  std::string qualified_name() const;

 private:
  Unit::Node& node() const { return unit_->nodes[index_]; }

  Reader* reader_ = nullptr;
  Unit* unit_ = nullptr;
  std::uint32_t index_ = 0;
};

const Attribute* find_attribute(std::span<const Attribute> attributes, std::uint16_t name);

class Reader {
 public:
  // Addresses count from the start of `code`.
  Reader(const wasm::Module& debug_module, wasm::ByteRange code);
  Reader(const Reader&) = delete;
  ~Reader();

  std::deque<Unit>& units() { return units_; }
  // Reads the unit's tree, unless it has been.
  Entry root_of(Unit& unit);
  Entry entry_at(std::uint64_t offset);
  std::vector<Attribute> read_attributes(const Unit& unit, std::uint32_t offset);

  // lists.cpp
  std::vector<wasm::ByteRange> ranges_of(const Unit& unit, std::span<const Attribute> attributes);
  // Empty if it is damaged.
  std::optional<std::vector<std::pair<wasm::ByteRange, Location>>> locations_of(
      const Unit& unit, const Attribute& attribute);
  std::optional<std::uint64_t> address_at(const Unit& unit, std::uint64_t index) const;
  // operations.cpp
  std::optional<Location> decode(const Unit& unit, std::string_view expression);
  // lines.cpp. The files are indexed as the unit's entries index them.
  const std::vector<std::string>& files_of(Unit& unit);
  UnitLines lines_of(const Unit& unit);

  // Empty if there is none.
  std::string_view section(std::string_view name) const;
  void warn(const Unit* unit, std::string_view message);
  // Forgets every unit. Nothing may refer to one yet.
  void discard(std::string warning);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  class Sections;
  class ListReader;
  class LineProgram;

  bool succeeded(int status, const Unit* unit);
  bool read_next_unit();
  void read_tree(Unit& unit);
  std::vector<Attribute> attributes_of(const Unit& unit, Dwarf_Die die);
  std::optional<Attribute> read_attribute(const Unit& unit, Dwarf_Attribute attribute);
  // Nothing for code that the linker has dropped.
  std::optional<wasm::ByteRange> code_range(std::uint64_t begin, std::uint64_t end) const;

  const wasm::ByteRange code_;
  std::unique_ptr<Sections> sections_;
  Dwarf_Debug debug_ = nullptr;
  Dwarf_Error error_ = nullptr;
  std::deque<Unit> units_;
  std::set<std::uint64_t> read_programs_;
  std::set<const Unit*> damaged_;
  std::vector<std::string> warnings_;
};

}  // namespace borescope::dwarf
