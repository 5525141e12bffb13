#include "core/wasm/source/isolated.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

namespace borescope::wasm {
namespace {

// The child's exit statuses. Libraries that give up exit with 1.
constexpr int kWroteValue = 0;
constexpr int kBroke = 1;
constexpr int kWroteError = 3;

struct Job {
  std::function<Result<std::string>()> work;
  int output;
};

[[noreturn]] void* do_job(void* argument) {
  const Job& job = *static_cast<Job*>(argument);
  const Result<std::string> result = job.work();
  const std::string& text = result ? *result : result.error().message;
  std::FILE* stream = fdopen(job.output, "w");
  std::fwrite(text.data(), 1, text.size(), stream);
  if (std::fclose(stream) != 0) _exit(kBroke);
  _exit(result ? kWroteValue : kWroteError);
}

[[noreturn]] void be_child(Job& job, std::size_t stack_bytes) {
  const rlimit no_core_file{};
  setrlimit(RLIMIT_CORE, &no_core_file);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  pthread_t thread;
  if (pthread_create(&thread, &attributes, do_job, &job) == 0) pthread_join(thread, nullptr);
  _exit(kBroke);
}

std::string read_to_end(int descriptor) {
  std::string text;
  std::array<char, 1 << 16> buffer;
  while (const ssize_t size = TEMP_FAILURE_RETRY(read(descriptor, buffer.data(), buffer.size()))) {
    if (size < 0) break;
    text.append(buffer.data(), size);
  }
  return text;
}

}  // namespace

Result<std::string> run_isolated(std::function<Result<std::string>()> work, std::size_t stack_bytes,
                                 const std::string& who) {
  std::array<int, 2> ends;
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure(who);
  // A library that calls exit() would write our buffered output a second time.
  std::fflush(stdout);
  Job job{std::move(work), ends[1]};
  const pid_t child = fork();
  if (child == 0) be_child(job, stack_bytes);
  close(ends[1]);
  std::string text = read_to_end(ends[0]);
  close(ends[0]);

  int status = 0;
  if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0) return system_failure(who);
  if (WIFEXITED(status) && WEXITSTATUS(status) == kWroteValue) return text;
  if (WIFEXITED(status) && WEXITSTATUS(status) == kWroteError) return failure(std::move(text));
  return failure(who + " crashed on this input");
}

}  // namespace borescope::wasm
