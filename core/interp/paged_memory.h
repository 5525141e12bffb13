#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/interp/page_vault.h"

namespace borescope::interp {

struct AddressRange {
  std::uint64_t address = 0;
  std::uint64_t size = 0;

  bool overlaps(const AddressRange& other) const;
  bool operator==(const AddressRange&) const = default;
};

// Growable, zeroed bytes that know which of their pages were written. Linear memories, tables and
// the GC heap are all made of this, so one mechanism checkpoints them. Growing moves the bytes.
class PagedMemory {
  struct Chunk;
  using Page = PageVault::Page;

 public:
  static constexpr unsigned kPageBits = 12;
  static constexpr std::uint64_t kPageSize = std::uint64_t{1} << kPageBits;
  static_assert(kPageSize == kSavedPageSize);

  // The contents at one time. Snapshots share the pages that did not change between them.
  class Snapshot {
   public:
    // False only if nothing wrote to `range` between the two snapshots.
    bool may_differ(const Snapshot& other, AddressRange range) const;
    std::size_t index_bytes() const { return chunks_.size() * sizeof(chunks_[0]); }

   private:
    friend class PagedMemory;
    const Page* page(std::uint64_t index) const;  // Null for one never written.

    std::uint64_t size_ = 0;
    std::vector<std::shared_ptr<const Chunk>> chunks_;
  };

  // `vault` keeps what the snapshots hold, and must outlive them.
  explicit PagedMemory(PageVault& vault) : vault_(vault) {}
  PagedMemory(const PagedMemory&) = delete;
  ~PagedMemory();

  std::uint64_t size() const { return size_; }
  const std::uint8_t* data() const { return data_; }
  std::span<const std::uint8_t> bytes() const { return {data_, size_}; }
  bool contains(std::uint64_t address, std::uint64_t size) const {
    return size <= size_ && address <= size_ - size;
  }

  // False when the system has no room. Untouched bytes cost no memory.
  [[nodiscard]] bool grow_to(std::uint64_t size);

  // The only way to write. The range must be inside the memory.
  std::uint8_t* writable(std::uint64_t address, std::uint64_t size) {
    if (size - 1 >= kPageSize || !is_open(address, size)) note_write({address, size});
    return data_ + address;
  }

  // True when a write of 1 to kPageSize bytes needs no bookkeeping, and may use open_bytes().
  bool is_open(std::uint64_t address, std::uint64_t size) const {
    return (flags_[address >> kPageBits] & flags_[(address + size - 1) >> kPageBits] & kOpen) != 0;
  }
  std::uint8_t* open_bytes() { return data_; }

  void set_watches(std::vector<AddressRange> ranges);
  bool is_watched(AddressRange range) const;
  bool has_watch_hit() const { return watch_hit_.has_value(); }
  // The latest write to a watched range since the previous call.
  std::optional<AddressRange> take_watch_hit();

  // Both cost as much as the pages that differ.
  Snapshot snapshot();
  void restore(const Snapshot& target);
  std::size_t dirty_bytes() const { return dirty_pages_.size() * kPageSize; }
  bool is_dirty(AddressRange range) const;

 private:
  static constexpr std::uint8_t kOpen = 1;  // Dirty, and not watched.
  static constexpr std::uint8_t kDirty = 2;

  void note_write(AddressRange range);
  bool remap(std::uint64_t size);
  void restore_page(std::uint64_t index, const Snapshot& target);
  void forget_dirty_pages();

  std::uint8_t* data_ = nullptr;
  std::uint64_t size_ = 0;
  std::vector<std::uint8_t> flags_;  // One for each mapped page.
  std::vector<std::uint64_t> dirty_pages_;
  Snapshot base_;  // What the clean pages hold.
  std::vector<AddressRange> watches_;
  std::optional<AddressRange> watch_hit_;
  PageVault& vault_;
};

}  // namespace borescope::interp
