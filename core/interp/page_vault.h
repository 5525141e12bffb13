#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <vector>

namespace borescope::interp {

constexpr std::uint64_t kSavedPageSize = 4096;

// Keeps the pages that snapshots have saved: in memory, or once it is told to, in a temporary file
// without a name. It must outlive its pages.
class PageVault {
 public:
  // Counts `size` bytes as resident for as long as it lives.
  class Charge {
   public:
    Charge(PageVault& vault, std::size_t size);
    Charge(const Charge&) = delete;
    ~Charge() { vault_.resident_bytes_ -= size_; }

   private:
    PageVault& vault_;
    std::size_t size_;
  };

  class Page {
   public:
    Page(PageVault& vault, const std::uint8_t* source);
    Page(const Page&) = delete;
    ~Page();
    // Throws std::system_error if the file cannot be read.
    void copy_to(std::uint8_t* target) const;

   private:
    PageVault& vault_;
    std::optional<std::uint32_t> slot_;      // In the file,
    std::unique_ptr<std::uint8_t[]> bytes_;  // or else.
    Charge charge_;
  };

  // Later pages go to the file, while it is smaller than this and its disk keeps room for others.
  void spill(std::uint64_t most_bytes);
  std::size_t resident_bytes() const { return resident_bytes_; }
  std::uint64_t file_bytes() const { return (slot_count_ - free_slots_.size()) * kSavedPageSize; }
  std::uint64_t room_in_file() const { return most_slots_ * kSavedPageSize - file_bytes(); }

 private:
  std::optional<std::uint32_t> write(const std::uint8_t* source);

  std::size_t resident_bytes_ = 0;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  std::uint32_t slot_count_ = 0;
  std::uint32_t most_slots_ = 0;
  std::vector<std::uint32_t> free_slots_;
};

}  // namespace borescope::interp
