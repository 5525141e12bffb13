#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>

#include "core/wasm/disassembler.h"
#include "core/wasm/encoder.h"
#include "core/wasm/source/module_file.h"

namespace borescope::wasm {

inline std::string bytes_of(std::initializer_list<int> values) {
  return {values.begin(), values.end()};
}

inline std::string assembled(std::string_view text) {
  const Result<std::string> bytes = assemble(text);
  if (!bytes) throw std::runtime_error(bytes.error().message);
  return *bytes;
}

// A vector of `count` copies of `item`.
inline std::string repeated(std::uint32_t count, std::string_view item) {
  Encoder vector;
  vector.unsigned_integer(count);
  for (; count > 0; --count) vector.raw(item);
  return vector.take();
}

inline std::string module_with(SectionId id, std::string_view payload) {
  return Encoder().header().section(id, payload).take();
}

// One function of type [] -> []. Its body starts with its locals.
inline std::string module_with_body(std::string_view body) {
  return Encoder()
      .header()
      .section(SectionId::kType, bytes_of({1, 0x60, 0, 0}))
      .section(SectionId::kFunction, bytes_of({1, 0}))
      .section(SectionId::kCode, Encoder().byte(1).sized(body).bytes())
      .take();
}

inline std::string custom_section(std::string_view name, std::string_view payload) {
  return Encoder().section(SectionId::kCustom, Encoder().sized(name).raw(payload).bytes()).take();
}

inline std::string listing_of(const std::string& bytes) {
  const auto module = inspect_module(bytes).module;
  const Names names(*module);
  std::string text;
  Disassembler(*module, names).list([&](const ListingLine& line) {
    text += format_line(line) + '\n';
  });
  return text;
}

}  // namespace borescope::wasm
