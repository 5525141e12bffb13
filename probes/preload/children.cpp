// Stands in for exec and posix_spawn. They are called after vfork, so nothing here allocates.

#include "probes/preload/children.h"

#include <alloca.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdlib>

#include "core/record/variables.h"
#include "probes/preload/environment.h"
#include "probes/preload/lookup.h"

namespace borescope::preload {

using Words = char* const*;
using Actions = const posix_spawn_file_actions_t*;
using Attributes = const posix_spawnattr_t*;

int run_path(const char* path, Words words) STANDS_IN("execv");
int run_path_with(const char* path, Words words, Words environment) STANDS_IN("execve");
int run_name(const char* name, Words words) STANDS_IN("execvp");
int run_name_with(const char* name, Words words, Words environment) STANDS_IN("execvpe");
int spawn_path(pid_t* pid, const char* path, Actions actions, Attributes attributes, Words words,
               Words environment) STANDS_IN("posix_spawn");
int spawn_name(pid_t* pid, const char* name, Actions actions, Attributes attributes, Words words,
               Words environment) STANDS_IN("posix_spawnp");

namespace {

// Has a letter for each variable that was added, from "a" for the first of `needed`.
constexpr const char* kAddedVariable = "BORESCOPE_ADDED";
// With more than this on the stack, a thread might run out of it.
constexpr std::size_t kMaxVariables = 4096;

struct Variable {
  const char* name;
  const char* ours = nullptr;  // Null if it is not needed.
  bool is_list = false;        // Ours is one item among others, with colons between them.
};

constinit Variable needed[] = {{record::kSpoolVariable},
                               {record::kSpoolLinkVariable},
                               {"LD_PRELOAD", nullptr, true},
                               {"LD_LIBRARY_PATH", nullptr, true},
                               {"ASAN_OPTIONS", record::kSanitizerOption, true}};
constexpr std::size_t kNeeded = sizeof needed / sizeof needed[0];
constinit const char* shim = nullptr;

template <typename Function>
struct Next {
  const char* symbol;
  Function* function = nullptr;

  Function* get() {
    if (!function) function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol));
    return function;
  }
};

constinit Next<decltype(run_path_with)> next_run_path{"execve"};
constinit Next<decltype(run_name_with)> next_run_name{"execvpe"};
constinit Next<decltype(spawn_path)> next_spawn_path{"posix_spawn"};
constinit Next<decltype(spawn_name)> next_spawn_name{"posix_spawnp"};

bool lacks(Words environment, const Variable& variable) {
  const char* theirs = value_in(environment, variable.name);
  return variable.ours && (!theirs || (variable.is_list && !std::strstr(theirs, variable.ours)));
}

bool needs_adding(Words environment) {
  if (!shim || count_of(environment) > kMaxVariables) return false;
  // Whoever names another spool, or none, means it.
  const char* spool = value_in(environment, record::kSpoolVariable);
  if (spool && std::strcmp(spool, needed[0].ours) != 0) return false;
  for (const Variable& variable : needed) {
    // Under another root the loader would complain of a shim that it cannot find.
    if (lacks(environment, variable)) return access(shim, R_OK) == 0;
  }
  return false;
}

template <typename Start>
int with_our_variables(Words environment, Start start) {
  if (!needs_adding(environment)) return start(environment);
  auto** list = static_cast<char**>(alloca((count_of(environment) + kNeeded + 2) * sizeof(char*)));
  char** next = list;
  for (Words entry = environment; entry && *entry; ++entry) {
    bool is_replaced = value_of(*entry, kAddedVariable) != nullptr;
    for (const Variable& variable : needed) {
      if (value_of(*entry, variable.name) && lacks(environment, variable)) is_replaced = true;
    }
    if (!is_replaced) *next++ = *entry;
  }
  char added[32] = {};
  char* letter = stpcpy(stpcpy(added, kAddedVariable), "=");
  for (const Variable& variable : needed) {
    if (!lacks(environment, variable)) continue;
    const char* theirs = value_in(environment, variable.name);
    if (!theirs) theirs = "";
    *next = static_cast<char*>(
        alloca(std::strlen(variable.name) + std::strlen(variable.ours) + std::strlen(theirs) + 3));
    char* end = stpcpy(stpcpy(stpcpy(*next++, variable.name), "="), variable.ours);
    if (*theirs) stpcpy(stpcpy(end, ":"), theirs);
    *letter++ = static_cast<char>('a' + (&variable - needed));
  }
  *next++ = added;
  *next = nullptr;
  return start(list);
}

void hide_added_variables(bool will_record) {
  const char* added = value_in(environ, kAddedVariable);
  if (!added) return;
  for (const Variable& variable : needed) {
    const bool was_added = std::strchr(added, static_cast<int>('a' + (&variable - needed)));
    if (was_added && variable.ours && (variable.is_list || !will_record)) {
      take_out(variable.name, variable.ours, ':');
    }
  }
  // register.cjs takes out the rest.
  if (!will_record || !std::strchr(added, 'a')) unset(kAddedVariable);
}

// A program may write over its first environment, to change its title.
const char* copy_of(const char* text) {
  return text ? strdup(text) : nullptr;
}

}  // namespace

void follow_children(bool will_record) {
  needed[0].ours = copy_of(value_in(environ, record::kSpoolVariable));
  needed[1].ours = copy_of(value_in(environ, record::kSpoolLinkVariable));
  if (!needed[0].ours) return;
  needed[2].ours = shim = shim_path();
  // LD_PRELOAD has no quoting, but the loader finds a bare name through the library path.
  if (std::strchr(shim, ' ')) {
    needed[2].ours = std::strrchr(shim, '/') + 1;
    needed[3].ours = strndup(shim, needed[2].ours - shim);
  }
  next_run_path.get();
  next_run_name.get();
  next_spawn_path.get();
  next_spawn_name.get();
  hide_added_variables(will_record);
}

int run_path_with(const char* path, Words words, Words environment) {
  return with_our_variables(environment,
                            [&](Words whole) { return next_run_path.get()(path, words, whole); });
}

int run_name_with(const char* name, Words words, Words environment) {
  return with_our_variables(environment,
                            [&](Words whole) { return next_run_name.get()(name, words, whole); });
}

int run_path(const char* path, Words words) {
  return run_path_with(path, words, environ);
}

int run_name(const char* name, Words words) {
  return run_name_with(name, words, environ);
}

int spawn_path(pid_t* pid, const char* path, Actions actions, Attributes attributes, Words words,
               Words environment) {
  return with_our_variables(environment, [&](Words whole) {
    return next_spawn_path.get()(pid, path, actions, attributes, words, whole);
  });
}

int spawn_name(pid_t* pid, const char* name, Actions actions, Attributes attributes, Words words,
               Words environment) {
  return with_our_variables(environment, [&](Words whole) {
    return next_spawn_name.get()(pid, name, actions, attributes, words, whole);
  });
}

}  // namespace borescope::preload
