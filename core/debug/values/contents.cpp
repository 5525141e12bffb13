#include "core/debug/values/contents.h"

#include <fmt/format.h>

namespace borescope::replay {
namespace {

using dwarf::Member;
using dwarf::Type;
using enum Contents::Kind;

struct UnknownLayout {};

// "std::__2::vector<int>" gives "std::vector", and "std::__2::vector<int>::iterator" nothing.
std::string template_name(std::string_view name) {
  if (name.contains('<') && !name.ends_with('>')) return {};
  int depth = 0;
  for (std::size_t at = 0; at + 1 < name.size(); ++at) {
    if (name[at] == '<') ++depth;
    if (name[at] == '>' && depth > 0 && name[at - 1] != '-' && --depth == 0) return {};
  }
  name = name.substr(0, name.find('<'));
  if (!name.starts_with("std::__")) return std::string(name);
  return "std" + std::string(name.substr(std::min(name.find("::", 5), name.size())));
}

class Unwrapper {
 public:
  Unwrapper(const DatumReader& reader, const Datum& datum)
      : reader_(reader), datum_(datum), type_(reader.type_of(datum)) {}

  std::optional<Contents> of_cpp(std::string_view name) const {
    if (name == "std::basic_string") return cpp_string();
    if (name == "std::basic_string_view") {
      return Contents{kText, {}, array(field("__data_"), number("__size_"))};
    }
    if (name == "std::vector" && argument().name != "bool") return cpp_vector();
    if (name == "std::array") return Contents{kValue, {}, field("__elems_")};
    if (name == "std::span") {
      const std::uint64_t size = number("__size_");
      return Contents{kSequence, fmt::format("std::span of length {}", size),
                      array(field("__data_"), size)};
    }
    if (name == "std::unique_ptr") {
      return Contents{kPointer, std::string(name), first_pointer(field("__ptr_"))};
    }
    if (name == "std::shared_ptr") return cpp_shared_pointer();
    if (name == "std::optional") {
      if (number("__engaged_") == 0) return Contents{kNothing, "std::nullopt"};
      return Contents{kValue, std::string(name), field("__val_")};
    }
    return std::nullopt;
  }

  std::optional<Contents> of_rust(std::string_view name) const {
    if (name == "alloc::string::String") {
      return Contents{kText, {}, Unwrapper(reader_, field("vec")).rust_vector().held};
    }
    if (name == "alloc::vec::Vec") return rust_vector();
    if (name == "alloc::rc::Rc") return rust_counted("Rc", "value");
    if (name == "alloc::sync::Arc") return rust_counted("Arc", "data");
    if (name == "core::cell::Cell" || name == "core::cell::RefCell") {
      return Contents{kValue, std::string(name.substr(name.rfind(':') + 1)),
                      field(field("value"), "value")};
    }
    const std::vector<Member>& members = reader_.types().layout_of(type_).members;
    if (members.size() != 2 || members[0].name != "data_ptr" || members[1].name != "length") {
      return std::nullopt;
    }
    const std::uint64_t length = number("length");
    const bool is_text = type_.name == "&str" || type_.name == "&mut str" ||
                         type_.name.starts_with("alloc::boxed::Box<str,");
    return Contents{is_text ? kText : kSequence, fmt::format("{}(size={})", type_.name, length),
                    array(field("data_ptr"), length)};
  }

 private:
  static Datum needed(std::optional<Datum> found) {
    if (!found) throw UnknownLayout();
    return std::move(*found);
  }
  Datum field(const Datum& owner, std::string_view name) const {
    return needed(
        reader_.find_inside(owner, [&](const Member& each) { return each.name == name; }));
  }
  Datum field(std::string_view name) const { return field(datum_, name); }
  std::uint64_t number(const Datum& datum) const {
    return static_cast<std::uint64_t>(reader_.integer(datum));
  }
  std::uint64_t number(std::string_view name) const { return number(field(name)); }

  Datum first_of_kind(const Datum& owner, Type::Kind kind) const {
    if (reader_.type_of(owner).kind == kind) return owner;
    return needed(reader_.find_inside(owner, [&](const Member& each) {
      return reader_.types().resolve(*each.type).kind == kind;
    }));
  }
  Datum first_pointer(const Datum& owner) const {
    return first_of_kind(owner, Type::Kind::kPointer);
  }

  const Type& argument() const {
    const std::vector<const Type*>& all = reader_.types().layout_of(type_).template_arguments;
    if (all.empty()) throw UnknownLayout();
    return *all.front();
  }

  Datum array(const Type& element, std::uint64_t address, std::uint64_t count) const {
    const __int128 size =
        static_cast<__int128>(count & INT64_MAX) * (reader_.types().size_of(element) & INT64_MAX);
    if (count > INT64_MAX || (size != 0 && address + size > reader_.memory().contents.size())) {
      throw ValueFault{
          fmt::format("{} elements at {:#x} reach outside the memory", count, address)};
    }
    return reader_.at(reader_.types().array_of(element, count), address);
  }
  Datum array(const Datum& start, std::uint64_t count) const {
    const Datum pointer = first_pointer(start);
    return array(*reader_.type_of(pointer).target, number(pointer), count);
  }

  Contents cpp_string() const {
    const Datum small = field("__s");
    if (number(field(small, "__is_long_")) != 0) {
      const Datum large = field("__l");
      return {kText, {}, array(field(large, "__data_"), number(field(large, "__size_")))};
    }
    Datum characters = field(small, "__data_");
    const Type& buffer = reader_.type_of(characters);
    const std::uint64_t size = number(field(small, "__size_"));
    if (buffer.kind != Type::Kind::kArray) throw UnknownLayout();
    if (size > buffer.count) throw ValueFault{fmt::format("a short string of length {}", size)};
    const Member text{.type = &reader_.types().array_of(*buffer.target, size)};
    return {kText, {}, reader_.member(characters, text)};
  }

  Contents cpp_vector() const {
    const std::uint64_t size = std::max<std::uint64_t>(reader_.types().size_of(argument()), 1);
    const std::uint64_t begin = number("__begin_");
    const std::uint64_t end = number("__end_");
    // Renamed in version 20.
    const std::uint64_t limit =
        number(first_pointer(needed(reader_.find_inside(datum_, [](const Member& each) {
          return each.name == "__cap_" || each.name == "__end_cap_";
        }))));
    if (end < begin || limit < end) throw ValueFault{"a vector whose ends are out of order"};
    return {kSequence,
            fmt::format("std::vector of length {}, capacity {}", (end - begin) / size,
                        (limit - begin) / size),
            array(argument(), begin, (end - begin) / size)};
  }

  Contents cpp_shared_pointer() const {
    const Datum control = first_pointer(field("__cntrl_"));
    std::string label = "std::shared_ptr";
    const auto owners = number(control) == 0
                            ? std::nullopt
                            : reader_.find_member(reader_.pointee(control), "__shared_owners_");
    if (owners) label += fmt::format(" (use count {})", reader_.integer(*owners) + 1);
    return {kPointer, label, first_pointer(field("__ptr_"))};
  }

  Contents rust_vector() const {
    const std::uint64_t length = number("len");
    return {kSequence, fmt::format("Vec(size={})", length),
            array(argument(), number(first_pointer(field("buf"))), length)};
  }

  Contents rust_counted(std::string_view label, std::string_view name) const {
    const Datum pointer = field(field("ptr"), "pointer");
    if (reader_.type_of(pointer).kind != Type::Kind::kPointer) throw UnknownLayout();
    const Datum inner = reader_.pointee(pointer);
    const Datum value = needed(reader_.find_member(inner, name));
    if (!value.address) throw UnknownLayout();
    const Datum strong = first_of_kind(field(inner, "strong"), Type::Kind::kInteger);
    return {kPointer, fmt::format("{}(strong={})", label, number(strong)),
            make_integer(reader_.types().pointer_to(*value.type), *value.address)};
  }

  const DatumReader& reader_;
  const Datum datum_;
  const Type& type_;
};

}  // namespace

std::optional<Contents> contents_of(const DatumReader& reader, const Datum& datum) try {
  const Type& type = reader.type_of(datum);
  if (type.kind == Type::Kind::kPointer && type.name.starts_with("alloc::boxed::Box<")) {
    return Contents{kPointer, "Box", datum};
  }
  if (type.kind != Type::Kind::kStruct || (!type.is_rust && !type.name.starts_with("std::"))) {
    return std::nullopt;
  }
  const Unwrapper unwrapper(reader, datum);
  const std::string name = template_name(type.name);
  return type.is_rust ? unwrapper.of_rust(name) : unwrapper.of_cpp(name);
} catch (const UnknownLayout&) {
  return std::nullopt;
}

}  // namespace borescope::replay
