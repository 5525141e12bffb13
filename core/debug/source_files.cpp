#include "core/debug/source_files.h"

#include <algorithm>
#include <ranges>

#include "core/base/file.h"

namespace borescope::replay {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostSourceBytes = 64 << 20;

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return is_regular_file(path, ignored);
}

// Greater for more last names in common, and then for fewer others.
std::pair<std::ptrdiff_t, std::ptrdiff_t> likeness(const fs::path& file, const fs::path& here) {
  const std::vector<fs::path> ours(file.begin(), file.end());
  const std::vector<fs::path> theirs(here.begin(), here.end());
  const auto differing = std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend());
  return {differing.first - ours.rbegin(), -std::ssize(ours)};
}

// By its last names, as many as possible. A project has many a `mod.rs`, and showing the wrong one
// is worse than showing none.
std::optional<fs::path> find_moved(const ModuleSymbols& module, const fs::path& file,
                                   const fs::path& folder) {
  std::optional<fs::path> found;
  fs::path tail;
  const std::vector<fs::path> names(file.begin(), file.end());
  for (const fs::path& name : names | std::views::reverse) {
    if (name == "/" || name == "..") break;
    tail = tail.empty() ? name : name / tail;
    if (is_file(folder / tail)) found = folder / tail;
  }
  if (!found) return std::nullopt;
  std::error_code ignored;
  const fs::path here = fs::absolute(*found, ignored).lexically_normal();
  for (const std::string& rival : module.lines.files_named(file.filename().string())) {
    if (!is_library_file(rival) && likeness(rival, here) > likeness(file, here)) return {};
  }
  return found;
}

}  // namespace

bool is_library_file(std::string_view path) {
  constexpr std::string_view kMarks[] = {
      "/rustc/",           "/rust/deps/",        "/.cargo/registry/",  "/rustlib/src/",
      "/emsdk/",           "/system/lib/",       "/cache/sysroot/",    "/include/c++/",
      "/usr/include/",     "/usr/lib/",          "/wasi-sysroot/",     "/wasi-libc/",
      "/wasisdk:",         "/libc-top-half/",    "/libc-bottom-half/", "/library/core/src/",
      "/library/std/src/", "/library/alloc/src/"};
  const std::string rooted = "/" + std::string(path);
  return std::ranges::any_of(kMarks, [&](std::string_view mark) { return rooted.contains(mark); });
}

std::optional<fs::path> SourceFiles::find(const ModuleSymbols& module,
                                          const std::string& file) const {
  // In reverse, a folder comes before those that hold it.
  for (const auto& [there, here] : moved_folders | std::views::reverse) {
    const fs::path rest = fs::path(file).lexically_relative(there);
    if (!rest.empty() && *rest.begin() != ".." && is_file(here / rest)) return here / rest;
  }
  std::vector<fs::path> folders;
  if (!module.path.empty()) folders.push_back(fs::path(module.path).parent_path());
  if (!folder.empty()) folders.emplace_back(folder);
  for (const fs::path& each : folders) {
    if (is_file(each / file)) return each / file;
  }
  if (is_library_file(file)) return std::nullopt;
  for (const fs::path& each : folders) {
    if (std::optional<fs::path> found = find_moved(module, file, each)) return found;
  }
  return std::nullopt;
}

std::optional<std::string> SourceFiles::text(const ModuleSymbols& module,
                                             const std::string& file) const {
  if (std::optional<std::string> embedded = module.lines.text_of(file)) return embedded;
  const std::optional<fs::path> path = find(module, file);
  if (!path) return std::nullopt;
  Result<std::string> contents = read_file(*path, kMostSourceBytes);
  return contents ? std::optional(std::move(*contents)) : std::nullopt;
}

}  // namespace borescope::replay
