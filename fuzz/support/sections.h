#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/wasm/module.h"

namespace borescope::fuzz {

// A module cut at its lengths, so that a part can change and the lengths be written anew.
struct Sections {
  struct Section {
    wasm::SectionId id = wasm::SectionId::kCustom;
    std::string payload;
  };

  // Takes any bytes. A length that is too long is cut short.
  explicit Sections(std::string_view bytes);
  std::string encode() const;

  Section* find(wasm::SectionId id);
  // An empty vector is added, in its proper place, if the section is missing.
  std::string& payload(wasm::SectionId id);
  void erase(wasm::SectionId id);

  std::vector<Section> list;
};

std::vector<std::string> split_bodies(std::string_view code_payload);
std::string join_bodies(const std::vector<std::string>& bodies);

// Encoded entries, for the vector that a section holds.
struct Entries {
  void add(std::string_view entry) {
    ++count;
    bytes += entry;
  }
  // Takes the entries of a section's payload.
  void add_all(std::string_view payload);
  std::string encode() const;

  std::uint32_t count = 0;
  std::string bytes;
};

}  // namespace borescope::fuzz
