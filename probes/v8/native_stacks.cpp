#include "probes/v8/native_stacks.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "core/record/modules.h"
#include "core/record/spool_file.h"
#include "probes/v8/capture.h"

namespace borescope::probe {
namespace {

// Ignored by default, so one that arrives late does no harm.
constexpr int kSampleSignal = SIGURG;
constexpr std::size_t kMaxNativeFrames = 48;
constexpr int kMaxThreads = 64;

struct Sample {
  std::atomic<std::uint32_t> wanted_from;  // A thread id, or zero.
  std::atomic<std::uint32_t> ready;
  std::size_t count;
  std::uintptr_t frames[kMaxNativeFrames];
};
constinit Sample sample = {};

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void*) {
  sample.frames[sample.count++] = _Unwind_GetIP(context);
  return sample.count == kMaxNativeFrames ? _URC_END_OF_STACK : _URC_NO_REASON;
}

void take_sample(int) {
  const int saved_errno = errno;
  std::uint32_t thread = record::thread_id();
  if (sample.wanted_from.compare_exchange_strong(thread, 0)) {
    _Unwind_Backtrace(add_frame, nullptr);
    sample.ready = 1;
    record::wake_all(sample.ready);
    // The signal may have cut a sleep short, and the host would move on.
    if (sample.count != 0) wait_while_stopping();
  }
  errno = saved_errno;
}

struct Activity {
  bool survives_a_signal = true;
  std::uintptr_t address = 0;
};

// A signal makes sleep, poll and their kin return early, whatever its flags.
Activity activity_of(std::uint32_t thread) {
  char line[256] = {};
  const std::string path = "/proc/self/task/" + std::to_string(thread) + "/syscall";
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool known = read(descriptor, line, sizeof line - 1) > 0;
  close(descriptor);
  const char* last_word = std::strrchr(line, ' ');
  if (!last_word) return {known};
  const long call = std::strtol(line, nullptr, 10);
  return {call == SYS_futex || call == SYS_read || call == SYS_wait4 || call == -1,
          static_cast<std::uintptr_t>(std::strtoull(last_word, nullptr, 16))};
}

bool sample_thread(std::uint32_t thread) {
  sample.count = 0;
  sample.ready = 0;
  sample.wanted_from = thread;
  syscall(SYS_tgkill, getpid(), thread, kSampleSignal);
  record::wait_for_change(sample.ready, 0, 100);
  if (sample.wanted_from.exchange(0) != 0) return false;
  record::wait_for_change(sample.ready, 0, 1000);
  return sample.ready != 0;
}

struct Module {
  std::uintptr_t address;
  std::uintptr_t bias = 0;
  std::string path;
};

int find_module(dl_phdr_info* info, std::size_t, void* data) {
  Module& module = *static_cast<Module*>(data);
  for (int index = 0; index < info->dlpi_phnum; ++index) {
    const auto& segment = info->dlpi_phdr[index];
    if (segment.p_type == PT_LOAD &&
        module.address - info->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
      module.bias = info->dlpi_addr;
      module.path = info->dlpi_name ? info->dlpi_name : "";
      return 1;
    }
  }
  return 0;
}

void append_frame(std::string& text, std::uintptr_t return_address) {
  Module module{return_address - 1};
  if (!dl_iterate_phdr(find_module, &module)) return;
  Dl_info symbol = {};
  dladdr(reinterpret_cast<void*>(module.address), &symbol);
  char offset[24];
  std::snprintf(offset, sizeof offset, "\t%zx\t", std::size_t{module.address - module.bias});
  text.append(record::module_path(module.path)).append(offset);
  text.append(symbol.dli_sname ? symbol.dli_sname : "").append("\n");
}

bool install_handler() {
  struct sigaction action = {};
  sigaction(kSampleSignal, nullptr, &action);
  if (action.sa_handler != SIG_DFL) return action.sa_handler == take_sample;
  action.sa_handler = take_sample;
  action.sa_flags = SA_RESTART;
  // The unwinder sets itself up on first use, which a signal handler must not do.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  return sigaction(kSampleSignal, &action, nullptr) == 0;
}

}  // namespace

void record_native_stacks(std::uint32_t serial) {
  record::note_loaded_modules();
  const bool can_signal = install_handler();
  const bool stopping = record::shared_header().capture.stopping != 0;
  DIR* threads = opendir("/proc/self/task");
  if (!threads) return;
  int budget = kMaxThreads;
  for (const dirent* entry = nullptr; budget > 0 && (entry = readdir(threads));) {
    const auto thread = static_cast<std::uint32_t>(std::strtoul(entry->d_name, nullptr, 10));
    if (thread == 0 || thread == record::thread_id()) continue;
    --budget;
    const Activity activity = activity_of(thread);
    std::string frames;
    if (can_signal && (stopping || activity.survives_a_signal) && sample_thread(thread)) {
      // The first two frames are the handler and the kernel's return from it.
      for (std::size_t index = 2; index < sample.count; ++index) {
        append_frame(frames, sample.frames[index]);
      }
    } else if (activity.address != 0) {
      append_frame(frames, activity.address);
    }
    record::emit_now(record::Event::kNativeStack, {thread, serial, record::intern(frames)});
  }
  closedir(threads);
}

}  // namespace borescope::probe
