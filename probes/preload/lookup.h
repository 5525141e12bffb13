#pragma once

// How the shim finds the functions that it stands in for, and its probes.

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstring>

#define STANDS_IN(symbol) __asm__(symbol) __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

namespace borescope::preload {

inline Dl_info library_of(const void* address) {
  Dl_info library = {};
  dladdr(address, &library);
  return library;
}

// An engine that was loaded with RTLD_LOCAL is found only through the library that calls it.
template <typename Function>
Function* real(Function*, const char* symbol, void* caller) {
  void* found = dlsym(RTLD_NEXT, symbol);
  if (!found) {
    void* library = dlopen(library_of(caller).dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    found = dlsym(library, symbol);
    dlclose(library);
  }
  return reinterpret_cast<Function*>(found);
}

inline const char* shim_path() {
  return library_of(reinterpret_cast<void*>(shim_path)).dli_fname;
}

inline void path_beside_shim(char (&path)[PATH_MAX], const char* name) {
  const char* shim = shim_path();
  std::snprintf(path, sizeof path, "%.*s/%s", static_cast<int>(std::strrchr(shim, '/') - shim),
                shim, name);
}

inline void* load_beside_shim(const char* name) {
  char path[PATH_MAX];
  path_beside_shim(path, name);
  return dlopen(path, RTLD_LAZY);
}

}  // namespace borescope::preload
