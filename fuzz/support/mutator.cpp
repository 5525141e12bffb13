#include "fuzz/support/mutator.h"

#include <algorithm>

#include "core/wasm/decoder.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/support/sections.h"

namespace borescope::fuzz {
namespace {

using wasm::SectionId;

constexpr int kAttempts = 10;
constexpr std::size_t kMostGrowth = 24;

class Mutator {
 public:
  Mutator(Random& random, const MutationPolicy& policy) : random_(random), policy_(policy) {}

  std::string mutate(std::string bytes) {
    if (random_.one_in(policy_.wants_valid ? 5 : 64)) return generate();
    if (random_.one_in(32)) {
      // The only way to lengths that are wrong.
      mutate_bytes(bytes);
      return bytes;
    }
    const bool prefers_code = policy_.wants_valid ? !random_.one_in(4) : random_.one_in(4);
    if (prefers_code && mutate_code(bytes, random_, policy_)) return bytes;
    Sections sections(bytes);
    if (sections.list.empty()) return generate();
    random_.one_in(6) ? rearrange(sections) : mutate_section(sections);
    return sections.encode();
  }

 private:
  std::string generate() {
    return generate_module(random_, 1 + random_.below(policy_.largest_budget));
  }

  void mutate_bytes(std::string& bytes) {
    if (bytes.empty()) bytes += '\0';
    const std::size_t size = bytes.size();
    bytes.resize(size + kMostGrowth);
    auto* data = reinterpret_cast<std::uint8_t*>(bytes.data());
    bytes.resize(policy_.mutate_bytes(data, size, bytes.size()));
  }

  // Writes what may be the last byte of an integer at greater length, up to and past the limits.
  void lengthen_integer(std::string& bytes) {
    const std::size_t at = random_.below(bytes.size());
    const bool is_negative = (bytes[at] & 0x40) != 0 && random_.one_in(2);
    std::string padding(random_.pick({1, 3, 4, 4, 5, 8, 9, 9, 10}), is_negative ? '\xff' : '\x80');
    padding.back() &= 0x7f;
    if (random_.one_in(2)) padding.back() ^= static_cast<char>(1 << random_.below(7));
    bytes[at] |= '\x80';
    bytes.insert(at + 1, padding);
  }

  void mutate_part(std::string& part) {
    if (part.empty()) return mutate_bytes(part);
    switch (random_.below(8)) {
      case 0:
        return lengthen_integer(part);
      case 1:
        // Most of the bytes of a module are small counts and indices.
        part[random_.below(part.size())] += random_.pick<char>({-2, -1, 1, 2});
        return;
      default:
        mutate_bytes(part);
    }
  }

  void mutate_section(Sections& sections) {
    auto& [id, payload] = sections.list[random_.below(sections.list.size())];
    std::vector<std::string> bodies;
    if (id == SectionId::kCode) bodies = split_bodies(payload);
    if (bodies.empty()) return mutate_part(payload);
    mutate_part(bodies[random_.below(bodies.size())]);
    payload = join_bodies(bodies);
  }

  // Functions are counted in two sections, so no change to one of them could remove the last.
  static void remove_last_function(Sections& sections) {
    std::vector<std::string> bodies = split_bodies(sections.payload(SectionId::kCode));
    std::string& types = sections.payload(SectionId::kFunction);
    if (bodies.empty() || types.size() < 2) return;
    --types.front();
    types.pop_back();
    bodies.pop_back();
    sections.payload(SectionId::kCode) = join_bodies(bodies);
  }

  // Where a section's first `count` entries end. The decoder says so if it is told of no more.
  static std::optional<std::size_t> end_of_entries(Sections sections, std::size_t index,
                                                   std::uint8_t count) {
    sections.list.resize(index + 1);
    std::string& payload = sections.list.back().payload;
    payload.front() = static_cast<char>(count);
    const std::string bytes = sections.encode();
    const auto error = wasm::inspect_module(bytes).error;
    const std::size_t start = bytes.size() - payload.size();
    if (!error || error->offset == bytes.size()) return payload.size();
    if (error->offset <= start || !error->message.contains("section's end")) return std::nullopt;
    return error->offset - start;
  }

  void remove_or_repeat_entry(Sections& sections, std::size_t index) {
    std::string& payload = sections.list[index].payload;
    if (payload.empty() || payload.front() == 0 ||
        static_cast<std::uint8_t>(payload.front()) >= 0x7f)
      return;
    // Removing the last changes no other's index.
    const std::uint8_t entry =
        random_.one_in(2) ? payload.front() - 1 : random_.below(payload.front());
    const auto begin = end_of_entries(sections, index, entry);
    const auto end = end_of_entries(sections, index, entry + 1);
    if (!begin || !end) return;
    if (random_.one_in(4)) {
      payload += payload.substr(*begin, *end - *begin);
      ++payload.front();
    } else {
      payload.erase(*begin, *end - *begin);
      --payload.front();
    }
  }

  void rearrange(Sections& sections) {
    auto& list = sections.list;
    const auto chosen = list.begin() + random_.below(list.size());
    switch (random_.below(8)) {
      case 0:
        return std::iter_swap(chosen, list.begin() + random_.below(list.size()));
      case 1:
        list.push_back(Sections::Section(*chosen));
        return;
      case 2: {
        const Sections donor(generate());
        const auto& [id, payload] = random_.pick(donor.list);
        Entries entries;
        if (random_.one_in(2)) entries.add_all(sections.payload(id));
        entries.add_all(payload);
        sections.payload(id) = entries.encode();
        return;
      }
      case 3:
        return remove_last_function(sections);
      case 4:
      case 5:
        return remove_or_repeat_entry(sections, chosen - list.begin());
      default:
        list.erase(chosen);
    }
  }

  Random& random_;
  const MutationPolicy& policy_;
};

}  // namespace

std::size_t mutate_module(std::uint8_t* data, std::size_t size, std::size_t most, unsigned seed,
                          const MutationPolicy& policy) {
  Random random(seed);
  const std::string original(reinterpret_cast<const char*>(data), size);
  for (int left = kAttempts; left > 0; --left) {
    const std::string bytes = Mutator(random, policy).mutate(original);
    if (bytes.empty() || bytes.size() > most) continue;
    if (policy.wants_valid && !wasm::decode_module(bytes)) continue;
    std::ranges::copy(bytes, data);
    return bytes.size();
  }
  return std::min(size, most);
}

}  // namespace borescope::fuzz
