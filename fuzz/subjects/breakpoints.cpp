// Loaded into a subject, this puts a one-shot breakpoint on each block of a BlockTable.

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <ucontext.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "fuzz/subjects/block_table.h"

namespace borescope::fuzz {
namespace {

constexpr std::uint8_t kBreakpoint = 0xcc;

BlockTable* table;
std::uintptr_t base;
std::uint8_t originals[BlockTable::kCapacity];

std::uint8_t& code_of(std::uint32_t block) {
  return *reinterpret_cast<std::uint8_t*>(base + table->addresses[block]);
}

void on_trap(int signal, siginfo_t* /*info*/, void* context) {
  greg_t& next = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP];
  const std::uint64_t address = next - 1 - base;
  const std::uint32_t block =
      std::lower_bound(table->addresses, table->addresses + table->count, address) -
      table->addresses;
  if (block == table->count || table->addresses[block] != address) {
    // One of V8's own checks has failed.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
    return;
  }
  code_of(block) = originals[block];
  --next;
  if (!table->is_reached[block].exchange(true)) ++table->reached_count;
}

int plant_if_holder(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  struct stat wanted = {};
  struct stat found = {};
  if (stat(table->file, &wanted) != 0 ||
      stat(*object->dlpi_name != '\0' ? object->dlpi_name : "/proc/self/exe", &found) != 0 ||
      wanted.st_dev != found.st_dev || wanted.st_ino != found.st_ino) {
    return 0;
  }
  base = object->dlpi_addr;
  const std::uintptr_t first = (base + table->addresses[0]) & -sysconf(_SC_PAGESIZE);
  const std::uintptr_t size = base + table->addresses[table->count - 1] + 1 - first;
  if (mprotect(reinterpret_cast<void*>(first), size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
    return 1;
  }
  struct sigaction action = {};
  action.sa_sigaction = on_trap;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  for (std::uint32_t block = 0; block < table->count; ++block) {
    originals[block] = code_of(block);
    if (!table->is_reached[block]) code_of(block) = kBreakpoint;
  }
  table->is_planted = true;
  return 1;
}

[[gnu::constructor]] void plant() {
  const char* path = std::getenv(kBlockTableVariable);
  if (path == nullptr) return;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  void* memory = mmap(nullptr, sizeof(BlockTable), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return;
  table = static_cast<BlockTable*>(memory);
  dl_iterate_phdr(plant_if_holder, nullptr);
}

}  // namespace
}  // namespace borescope::fuzz
