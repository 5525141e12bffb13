// Runs before each program's main(). A Node is given the option that loads register.cjs here, and
// not through an inherited NODE_OPTIONS, which scripts replace and which hides Node's other sources
// of options.

#include <unistd.h>

#include <cstdlib>

#include "core/record/variables.h"
#include "probes/preload/children.h"
#include "probes/preload/environment.h"
#include "probes/preload/lookup.h"
#include "probes/preload/node_options.h"

// Null unless the program is Node, or embeds it.
extern "C" __attribute__((weak, visibility("default"))) void node_start() __asm__(
    "_ZN4node5StartEiPPc");

namespace borescope::preload {

using Main = int(int, char**, char**);
int start_main(Main* main, int count, char** words, void (*before)(), void (*after)(),
               void (*loader_after)(), void* stack_end) STANDS_IN("__libc_start_main");

namespace {

// As `borescope run` spells it in NODE_OPTIONS.
void write_quoted_option(char* option, const char* script) {
  option = stpcpy(option, "--require \"");
  for (; *script; ++script) {
    if (*script == '"' || *script == '\\') *option++ = '\\';
    *option++ = *script;
  }
  stpcpy(option, "\"");
}

// Our option goes second, so the words that libuv reuses for the title stay first and last.
void add_argument(int& count, char**& words, const char* script) {
  auto** longer = static_cast<char**>(std::calloc(count + 2, sizeof(char*)));
  if (!longer || asprintf(&longer[1], "--require=%s", script) < 0) return std::free(longer);
  longer[0] = words[0];
  std::memcpy(&longer[2], &words[1], (count - 1) * sizeof(char*));
  words = longer;
  ++count;
}

void note_forbidding_options() {
  void* library = load_beside_shim("untraced.so");
  void* note = library ? dlsym(library, "borescope_note_forbidding_options") : nullptr;
  if (note) reinterpret_cast<void (*)()>(note)();
}

void prepare(int& count, char**& words) {
  const char* spool = value_in(environ, record::kSpoolVariable);
  if (!spool || count == 0) return;
  char script[PATH_MAX];
  path_beside_shim(script, "register.cjs");
  char option[2 * PATH_MAX + 16];
  write_quoted_option(option, script);
  take_out("NODE_OPTIONS", option, ' ');
  if (!*spool) return;

  const NodeOptions options = node_start ? read_node_options(words) : NodeOptions{};
  const bool will_record = node_start && !options.forbids_probe;
  if (options.forbids_probe) note_forbidding_options();
  follow_children(will_record);
  if (!will_record) return;
  if (options.come_from_files) {
    add_argument(count, words, script);
  } else {
    put_in_front("NODE_OPTIONS", option, ' ');
  }
}

}  // namespace

int start_main(Main* main, int count, char** words, void (*before)(), void (*after)(),
               void (*loader_after)(), void* stack_end) {
  prepare(count, words);
  return real(start_main, "__libc_start_main", CALLER)(main, count, words, before, after,
                                                       loader_after, stack_end);
}

}  // namespace borescope::preload
