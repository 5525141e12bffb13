#include "probes/preload/environment.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace borescope::preload {
namespace {

// Makes a new list, since some runtimes find the auxiliary vector behind the end of the first.
void replace(const char* name, char* new_entry) {
  auto** list = static_cast<char**>(std::calloc(count_of(environ) + 2, sizeof(char*)));
  if (!list) return;
  char** next = list;
  for (char** entry = environ; entry && *entry; ++entry) {
    if (!value_of(*entry, name)) {
      *next++ = *entry;
    } else if (new_entry) {
      *next++ = new_entry;
      new_entry = nullptr;
    }
  }
  *next = new_entry;
  environ = list;
}

}  // namespace

const char* value_of(const char* entry, const char* name) {
  const std::size_t length = std::strlen(name);
  return std::strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1
                                                                        : nullptr;
}

const char* value_in(char* const* environment, const char* name) {
  for (; environment && *environment; ++environment) {
    if (const char* value = value_of(*environment, name)) return value;
  }
  return nullptr;
}

std::size_t count_of(char* const* list) {
  std::size_t count = 0;
  while (list && list[count]) ++count;
  return count;
}

void unset(const char* name) {
  replace(name, nullptr);
}

void put_in_front(const char* name, const char* ours, char separator) {
  const char* theirs = value_in(environ, name);
  char* entry = nullptr;
  if ((theirs ? asprintf(&entry, "%s=%s%c%s", name, ours, separator, theirs)
              : asprintf(&entry, "%s=%s", name, ours)) >= 0) {
    replace(name, entry);
  }
}

void take_out(const char* name, const char* ours, char separator) {
  const char* value = value_in(environ, name);
  const char* found = value ? std::strstr(value, ours) : nullptr;
  if (!found) return;
  if (std::strcmp(value, ours) == 0) return unset(name);
  const char* rest = found + std::strlen(ours);
  if (*rest == separator) ++rest;
  char* entry = nullptr;
  if (asprintf(&entry, "%s=%.*s%s", name, static_cast<int>(found - value), value, rest) >= 0) {
    replace(name, entry);
  }
}

}  // namespace borescope::preload
