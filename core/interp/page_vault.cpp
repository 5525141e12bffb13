#include "core/interp/page_vault.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <system_error>

namespace borescope::interp {
namespace {

// What shared_ptr and malloc add to each allocation.
constexpr std::size_t kAllocationOverhead = 32;
// The file takes at most one part in this many of the free space.
constexpr std::uint64_t kShareOfDisk = 4;

off_t position_of(std::uint32_t slot) {
  return static_cast<off_t>(slot * kSavedPageSize);
}

}  // namespace

PageVault::Charge::Charge(PageVault& vault, std::size_t size)
    : vault_(vault), size_(size + kAllocationOverhead) {
  vault_.resident_bytes_ += size_;
}

PageVault::Page::Page(PageVault& vault, const std::uint8_t* source)
    : vault_(vault),
      slot_(vault.write(source)),
      charge_(vault, sizeof(Page) + (slot_ ? 0 : kSavedPageSize)) {
  if (slot_) return;
  bytes_ = std::make_unique_for_overwrite<std::uint8_t[]>(kSavedPageSize);
  std::memcpy(bytes_.get(), source, kSavedPageSize);
}

PageVault::Page::~Page() {
  if (slot_) vault_.free_slots_.push_back(*slot_);
}

void PageVault::Page::copy_to(std::uint8_t* target) const {
  if (!slot_) {
    std::memcpy(target, bytes_.get(), kSavedPageSize);
  } else if (pread(fileno(vault_.file_.get()), target, kSavedPageSize, position_of(*slot_)) !=
             static_cast<ssize_t>(kSavedPageSize)) {
    throw std::system_error(errno, std::generic_category(), "cannot read a checkpoint");
  }
}

void PageVault::spill(std::uint64_t most_bytes) {
  if (file_) return;
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::temp_directory_path(error);
  const std::uint64_t free_bytes = std::filesystem::space(folder, error).available;
  if (error) return;
  file_.reset(fdopen(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600), "w+"));
  if (file_) most_slots_ = std::min(most_bytes, free_bytes / kShareOfDisk) / kSavedPageSize;
}

std::optional<std::uint32_t> PageVault::write(const std::uint8_t* source) {
  if (room_in_file() == 0) return std::nullopt;
  const std::uint32_t slot = free_slots_.empty() ? slot_count_ : free_slots_.back();
  if (pwrite(fileno(file_.get()), source, kSavedPageSize, position_of(slot)) !=
      static_cast<ssize_t>(kSavedPageSize)) {
    most_slots_ = slot_count_;
    return std::nullopt;
  }
  if (free_slots_.empty()) {
    ++slot_count_;
  } else {
    free_slots_.pop_back();
  }
  return slot;
}

}  // namespace borescope::interp
