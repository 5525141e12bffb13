#include "core/interp/paged_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <new>
#include <utility>

namespace borescope::interp {
namespace {

constexpr std::uint64_t kPagesPerChunk = 64;

std::uint64_t pages_in(std::uint64_t size) {
  return (size + PagedMemory::kPageSize - 1) >> PagedMemory::kPageBits;
}

// The pages of `range` that lie in the first `size` bytes, as a first and an end.
std::pair<std::uint64_t, std::uint64_t> pages_of(AddressRange range, std::uint64_t size) {
  if (range.size == 0 || range.address >= size) return {0, 0};
  const std::uint64_t end = range.address + std::min(range.size, size - range.address);
  return {range.address >> PagedMemory::kPageBits, pages_in(end)};
}

}  // namespace

struct PagedMemory::Chunk {
  explicit Chunk(PageVault& vault) : charge(vault, sizeof(Chunk)) {}
  PageVault::Charge charge;
  std::array<std::shared_ptr<const Page>, kPagesPerChunk> pages;
};

bool AddressRange::overlaps(const AddressRange& other) const {
  if (size == 0 || other.size == 0) return false;
  return address <= other.address ? other.address - address < size
                                  : address - other.address < other.size;
}

const PagedMemory::Page* PagedMemory::Snapshot::page(std::uint64_t index) const {
  const std::uint64_t chunk = index / kPagesPerChunk;
  if (chunk >= chunks_.size() || !chunks_[chunk]) return nullptr;
  return chunks_[chunk]->pages[index % kPagesPerChunk].get();
}

bool PagedMemory::Snapshot::may_differ(const Snapshot& other, AddressRange range) const {
  const auto [first, end] = pages_of(range, std::max(size_, other.size_));
  for (std::uint64_t index = first; index < end; ++index) {
    if (page(index) != other.page(index)) return true;
  }
  return false;
}

PagedMemory::~PagedMemory() {
  remap(0);
}

bool PagedMemory::remap(std::uint64_t size) {
  const std::uint64_t old_length = flags_.size() * kPageSize;
  const std::uint64_t length = pages_in(size) * kPageSize;
  void* mapping = data_;
  if (length == 0) {
    if (data_ != nullptr) munmap(data_, old_length);
    mapping = nullptr;
  } else if (old_length == 0) {
    mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  } else if (length != old_length) {
    // Arm's pages have up to 64 KiB. The rest of the last one stays, and must be zero to grow into.
    const std::uint64_t kept = std::min(old_length, (length + 0xffff) & ~std::uint64_t{0xffff});
    if (kept > length) std::memset(data_ + length, 0, kept - length);
    mapping = mremap(data_, old_length, length, MREMAP_MAYMOVE);
  }
  if (mapping == MAP_FAILED) return false;
  data_ = static_cast<std::uint8_t*>(mapping);
  size_ = size;
  flags_.resize(pages_in(size));
  return true;
}

bool PagedMemory::grow_to(std::uint64_t size) {
  return size <= size_ || remap(size);
}

void PagedMemory::note_write(AddressRange range) {
  if (is_watched(range)) watch_hit_ = range;
  const auto [first, end] = pages_of(range, size_);
  for (std::uint64_t index = first; index < end; ++index) {
    if (flags_[index] == 0) dirty_pages_.push_back(index);
    flags_[index] = is_watched({index * kPageSize, kPageSize}) ? kDirty : kDirty | kOpen;
  }
}

void PagedMemory::set_watches(std::vector<AddressRange> ranges) {
  watches_ = std::move(ranges);
  watch_hit_.reset();
  for (const AddressRange& range : watches_) {
    const auto [first, end] = pages_of(range, size_);
    for (std::uint64_t index = first; index < end; ++index) flags_[index] &= kDirty;
  }
}

bool PagedMemory::is_watched(AddressRange range) const {
  return std::ranges::any_of(watches_, [&](AddressRange watch) { return watch.overlaps(range); });
}

std::optional<AddressRange> PagedMemory::take_watch_hit() {
  return std::exchange(watch_hit_, {});
}

bool PagedMemory::is_dirty(AddressRange range) const {
  const auto [first, end] = pages_of(range, size_);
  for (std::uint64_t index = first; index < end; ++index) {
    if (flags_[index] != 0) return true;
  }
  return false;
}

void PagedMemory::forget_dirty_pages() {
  for (const std::uint64_t index : dirty_pages_) {
    if (index < flags_.size()) flags_[index] = 0;
  }
  dirty_pages_.clear();
}

PagedMemory::Snapshot PagedMemory::snapshot() {
  base_.size_ = size_;
  base_.chunks_.resize((flags_.size() + kPagesPerChunk - 1) / kPagesPerChunk);
  std::ranges::sort(dirty_pages_);
  std::shared_ptr<Chunk> copy;
  for (const std::uint64_t index : dirty_pages_) {
    std::shared_ptr<const Chunk>& chunk = base_.chunks_[index / kPagesPerChunk];
    if (!copy || chunk != copy) {
      copy = std::make_shared<Chunk>(vault_);
      if (chunk) copy->pages = chunk->pages;
      chunk = copy;
    }
    copy->pages[index % kPagesPerChunk] = std::make_shared<Page>(vault_, data_ + index * kPageSize);
  }
  forget_dirty_pages();
  return base_;
}

void PagedMemory::restore_page(std::uint64_t index, const Snapshot& target) {
  if (index >= flags_.size()) return;
  if (const Page* saved = target.page(index)) {
    saved->copy_to(data_ + index * kPageSize);
  } else {
    std::memset(data_ + index * kPageSize, 0, kPageSize);
  }
}

void PagedMemory::restore(const Snapshot& target) {
  if (!remap(target.size_)) throw std::bad_alloc();
  for (const std::uint64_t index : dirty_pages_) {
    if (base_.page(index) == target.page(index)) restore_page(index, target);
  }
  forget_dirty_pages();
  for (std::uint64_t chunk = 0; chunk < target.chunks_.size(); ++chunk) {
    const Chunk* current = chunk < base_.chunks_.size() ? base_.chunks_[chunk].get() : nullptr;
    if (current == target.chunks_[chunk].get()) continue;
    const std::uint64_t first = chunk * kPagesPerChunk;
    for (std::uint64_t index = first; index < first + kPagesPerChunk; ++index) {
      if (base_.page(index) != target.page(index)) restore_page(index, target);
    }
  }
  base_ = target;
  watch_hit_.reset();
}

}  // namespace borescope::interp
