#include "core/replay/standalone/wasi.h"

#include <sys/random.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

namespace borescope::replay {
namespace {

enum class Errno : std::uint8_t {
  kSuccess = 0,
  kBadDescriptor = 8,
  kFault = 21,
  kInvalid = 28,
  kInputOutput = 29,
  kCannotSeek = 70,
};

constexpr std::uint64_t kNanosecondsPerSecond = 1'000'000'000;
constexpr std::uint8_t kCharacterDevice = 2;
constexpr std::uint64_t kMostBytesRead = 1 << 20;
constexpr std::uint64_t kMostVectors = 1024;
constexpr clockid_t kClocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                 CLOCK_THREAD_CPUTIME_ID};

template <typename T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

std::uint64_t read_clock(std::uint64_t clock) {
  timespec now{};
  clock_gettime(kClocks[clock], &now);
  return now.tv_sec * kNanosecondsPerSecond + now.tv_nsec;
}

bool write_all(int stream, std::string_view bytes) {
  while (stream >= 0 && !bytes.empty()) {
    const ssize_t written = write(stream, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

std::string read_some(int stream, std::size_t size) {
  std::string bytes(stream < 0 ? 0 : size, '\0');
  ssize_t count = 0;
  while (!bytes.empty() && (count = read(stream, bytes.data(), size)) < 0 && errno == EINTR)
    continue;
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

// The layouts of the specification.
struct IoVector {
  std::uint32_t address;
  std::uint32_t size;
};

struct Subscription {
  std::uint64_t user_data;
  std::uint8_t kind;  // 0 for a clock.
  alignas(8) std::uint32_t clock;
  std::uint64_t timeout;
  std::uint64_t precision;
  std::uint16_t is_absolute;
};

}  // namespace

// One call in progress. An address outside the memory makes it fail with kFault.
class Wasi::Call {
 public:
  struct Definition {
    std::string_view name;
    std::string_view params;  // i for i32 and l for i64.
    Errno (Call::*run)();
  };

  static std::span<const Definition> definitions() {
    static constexpr Definition kDefinitions[] = {
        {"args_get", "ii", &Call::get_list<&Wasi::command_line_>},
        {"args_sizes_get", "ii", &Call::get_list_sizes<&Wasi::command_line_>},
        {"environ_get", "ii", &Call::get_list<&Wasi::environment_>},
        {"environ_sizes_get", "ii", &Call::get_list_sizes<&Wasi::environment_>},
        {"clock_res_get", "ii", &Call::get_resolution},
        {"clock_time_get", "ili", &Call::get_time},
        {"poll_oneoff", "iiii", &Call::poll},
        {"sched_yield", "", &Call::succeed},
        {"random_get", "ii", &Call::get_random_bytes},
        {"fd_read", "iiii", &Call::read_stream},
        {"fd_write", "iiii", &Call::write_stream},
        {"fd_close", "i", &Call::on_stream<Errno::kSuccess>},
        {"fd_sync", "i", &Call::on_stream<Errno::kSuccess>},
        {"fd_fdstat_set_flags", "ii", &Call::on_stream<Errno::kSuccess>},
        {"fd_seek", "ilii", &Call::on_stream<Errno::kCannotSeek>},
        {"fd_tell", "ii", &Call::on_stream<Errno::kCannotSeek>},
        {"fd_fdstat_get", "ii", &Call::describe_stream},
        {"fd_filestat_get", "ii", &Call::describe_file},
        // C libraries start by asking which folders they have.
        {"fd_prestat_get", "ii", &Call::on_stream<Errno::kBadDescriptor>},
        {"fd_prestat_dir_name", "iii", &Call::on_stream<Errno::kBadDescriptor>},
        {"proc_exit", "i", nullptr},
    };
    return kDefinitions;
  }

  Call(Wasi& wasi, std::span<const interp::Value> arguments, interp::Memory* memory)
      : wasi_(wasi), arguments_(arguments), memory_(memory) {}

  interp::HostAction run(const Definition& definition) {
    const Errno result = (this->*definition.run)();
    if (has_no_answer_) return interp::HostAction::fail("the trace has no answer for this call");
    return interp::HostAction::give(
        {interp::Value::i32(static_cast<int>(has_fault_ ? Errno::kFault : result))});
  }

 private:
  std::uint64_t argument(int index) const { return arguments_[index].bits; }

  std::string_view view(std::uint64_t address, std::uint64_t size) {
    const auto bytes = memory_ != nullptr ? memory_->read(address, size) : std::nullopt;
    has_fault_ |= !bytes;
    return bytes.value_or("");
  }

  template <typename T>
  std::vector<T> load_array(std::uint64_t address, std::uint64_t count) {
    const std::string_view bytes = view(address, count * sizeof(T));
    std::vector<T> items(bytes.size() / sizeof(T));
    std::ranges::copy(bytes, reinterpret_cast<char*>(items.data()));
    return items;
  }

  Errno put(std::uint64_t address, std::string_view bytes) {
    has_fault_ |= memory_ == nullptr || !memory_->write(address, bytes);
    return Errno::kSuccess;
  }
  Errno put_u32(std::uint64_t address, std::uint32_t value) {
    return put(address, bytes_of(value));
  }

  std::string_view ask(const std::function<std::string()>& act) {
    const std::optional<std::string_view> answer = wasi_.world_.ask(act);
    has_no_answer_ |= !answer;
    return answer.value_or("");
  }

  Errno succeed() { return Errno::kSuccess; }

  template <Errno kAnswer>
  Errno on_stream() {
    return argument(0) < wasi_.streams_.size() ? kAnswer : Errno::kBadDescriptor;
  }

  template <auto kList>
  Errno get_list_sizes() {
    std::uint32_t size = 0;
    for (const std::string& item : wasi_.*kList) size += item.size() + 1;
    put_u32(argument(0), (wasi_.*kList).size());
    return put_u32(argument(1), size);
  }

  template <auto kList>
  Errno get_list() {
    std::uint64_t pointer = argument(0);
    std::uint64_t text = argument(1);
    for (const std::string& item : wasi_.*kList) {
      put_u32(pointer, text);
      put(text, {item.c_str(), item.size() + 1});
      pointer += sizeof(std::uint32_t);
      text += item.size() + 1;
    }
    return Errno::kSuccess;
  }

  Errno get_resolution() {
    if (argument(0) >= std::size(kClocks)) return Errno::kInvalid;
    return put(argument(1), bytes_of(std::uint64_t{1}));
  }

  Errno get_time() {
    if (argument(0) >= std::size(kClocks)) return Errno::kInvalid;
    return put(argument(2), ask([&] { return bytes_of(read_clock(argument(0))); }));
  }

  // Streams count as ready. Without one, it sleeps until the first clock is due.
  Errno poll() {
    if (argument(2) == 0 || argument(2) > kMostVectors) return Errno::kInvalid;
    const auto waits = load_array<Subscription>(argument(0), argument(2));
    if (has_fault_) return Errno::kFault;
    const auto delay = [](const Subscription& wait) -> std::uint64_t {
      if (wait.kind != 0 || wait.clock >= std::size(kClocks)) return 0;
      const std::uint64_t now = (wait.is_absolute & 1) != 0 ? read_clock(wait.clock) : 0;
      return wait.timeout - std::min(now, wait.timeout);
    };
    put(argument(1), ask([&] {
          const Subscription& first = *std::ranges::min_element(waits, {}, delay);
          const std::uint64_t wait = delay(first);
          const timespec time{static_cast<time_t>(wait / kNanosecondsPerSecond),
                              static_cast<long>(wait % kNanosecondsPerSecond)};
          nanosleep(&time, nullptr);
          return bytes_of(
              std::array<std::uint64_t, 4>{first.user_data, std::uint64_t{first.kind} << 16});
        }));
    return put_u32(argument(3), 1);
  }

  Errno get_random_bytes() {
    const std::size_t size = view(argument(0), argument(1)).size();
    return put(argument(0), ask([&] {
                 std::string bytes(size, '\0');
                 for (std::size_t done = 0; done < size;) {
                   done += std::max<ssize_t>(getrandom(&bytes[done], size - done, 0), 0);
                 }
                 return bytes;
               }));
  }

  // Those of a read or a write, and how many bytes they hold.
  std::pair<std::vector<IoVector>, std::uint64_t> io_vectors() {
    auto vectors = load_array<IoVector>(argument(1), std::min(argument(2), kMostVectors));
    std::uint64_t size = 0;
    for (const IoVector& vector : vectors) size += view(vector.address, vector.size).size();
    return {std::move(vectors), size};
  }

  Errno read_stream() {
    if (argument(0) != 0) return Errno::kBadDescriptor;
    const auto [vectors, size] = io_vectors();
    if (has_fault_) return Errno::kFault;
    std::string_view bytes =
        ask([&] { return read_some(wasi_.streams_[0], std::min(size, kMostBytesRead)); });
    put_u32(argument(3), bytes.size());
    for (const IoVector& vector : vectors) {
      const std::string_view part = bytes.substr(0, vector.size);
      put(vector.address, part);
      bytes.remove_prefix(part.size());
    }
    return Errno::kSuccess;
  }

  Errno write_stream() {
    if (argument(0) != 1 && argument(0) != 2) return Errno::kBadDescriptor;
    const auto [vectors, size] = io_vectors();
    if (has_fault_) return Errno::kFault;
    if (size > UINT32_MAX) return Errno::kInvalid;
    const auto write_part = [&](const IoVector& vector) {
      return write_all(wasi_.streams_[argument(0)], view(vector.address, vector.size));
    };
    const std::string_view failure =
        ask([&] { return std::ranges::all_of(vectors, write_part) ? "" : "failed"; });
    return failure.empty() ? put_u32(argument(3), size) : Errno::kInputOutput;
  }

  // As a terminal, so that C libraries write each line at once and lose none to a trap.
  Errno describe_stream() {
    constexpr std::uint64_t kReadRight = 1 << 1;
    constexpr std::uint64_t kWriteRight = 1 << 6;
    if (argument(0) >= wasi_.streams_.size()) return Errno::kBadDescriptor;
    return put(argument(1), bytes_of(std::array<std::uint64_t, 3>{
                                kCharacterDevice, argument(0) == 0 ? kReadRight : kWriteRight}));
  }

  Errno describe_file() {
    if (argument(0) >= wasi_.streams_.size()) return Errno::kBadDescriptor;
    return put(argument(1), bytes_of(std::array<std::uint64_t, 8>{0, 0, kCharacterDevice}));
  }

  Wasi& wasi_;
  std::span<const interp::Value> arguments_;
  interp::Memory* memory_;
  bool has_fault_ = false;
  bool has_no_answer_ = false;
};

Wasi::Wasi(const Invocation& invocation, const std::string& program_name, OutsideWorld& world)
    : command_line_(invocation.command_line),
      environment_(invocation.environment),
      streams_{invocation.input, invocation.output, invocation.error},
      world_(world) {
  command_line_.insert(command_line_.begin(), program_name);
}

std::optional<std::uint32_t> Wasi::find(const wasm::Module& module, const wasm::Import& import) {
  if (import.module != "wasi_snapshot_preview1" || import.kind != wasm::ExternalKind::kFunction) {
    return std::nullopt;
  }
  const auto definitions = Call::definitions();
  const auto found = std::ranges::find(definitions, import.name, &Call::Definition::name);
  if (found == definitions.end()) return std::nullopt;
  const wasm::DefinedType& type = module.function_type(import.index);
  const auto to_type = [](char letter) { return letter == 'i' ? wasm::kI32 : wasm::kI64; };
  if (!std::ranges::equal(found->params, type.params, {}, to_type) ||
      type.results != std::vector(found->run != nullptr ? 1 : 0, wasm::kI32)) {
    return std::nullopt;
  }
  return found - definitions.begin();
}

interp::HostAction Wasi::answer(std::uint32_t call, std::span<const interp::Value> arguments,
                                interp::Memory* memory) {
  const Call::Definition& definition = Call::definitions()[call];
  if (definition.run != nullptr) return Call(*this, arguments, memory).run(definition);
  exit_code_ = arguments[0].bits;
  return interp::HostAction::finish();
}

}  // namespace borescope::replay
