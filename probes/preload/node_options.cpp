#include "probes/preload/node_options.h"

#include <sys/stat.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "probes/preload/environment.h"

namespace borescope::preload {
namespace {

bool starts_with(const char* text, const char* start) {
  return std::strncmp(text, start, std::strlen(start)) == 0;
}

// Node's options are many and differ by version, so text is searched and not parsed. A doubt is
// settled for running untraced, which is reported, since Node dies of a script that it may not
// read.
struct Restrictions {
  bool permission = false;
  bool no_addons = false;
  bool allows_addons = false;
  bool allows_reading = false;

  void note_flags(const char* text) {
    const auto has = [&](const char* flag) { return std::strstr(text, flag) != nullptr; };
    permission |= has("--experimental-permission") || (has("--permission") && !has("-audit"));
    no_addons |= has("--no-addons");
    allows_addons |= has("--allow-addons");
    allows_reading |= has("--allow-fs-read=*");
  }

  void note_line_of_file(const char* line) {
    line += std::strspn(line, " \t");
    if (*line == '#') return;
    note_flags(line);
    permission |= std::strstr(line, "\"permission\"") && !std::strstr(line, "false");
  }

  void note_file(const char* path) {
    // What a pipe holds can be read only once.
    struct stat status = {};
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return;
    std::FILE* file = std::fopen(path, "re");
    if (!file) return;
    char* line = nullptr;
    for (std::size_t room = 0; getline(&line, &room, file) > 0;) note_line_of_file(line);
    std::free(line);
    std::fclose(file);
  }
};

// The arguments of a single executable application, or of Electron, are not Node's.
bool takes_node_arguments() {
  char path[PATH_MAX] = {};
  if (readlink("/proc/self/exe", path, sizeof path - 1) <= 0) return false;
  const char* name = std::strrchr(path, '/') + 1;
  if (!starts_with(name, "node")) return false;
  name += std::strlen(starts_with(name, "nodejs") ? "nodejs" : "node");
  return name[std::strspn(name, "-.0123456789")] == '\0';
}

// Null unless `word` is an option that names a file of options.
const char* file_named_by(char* const* word) {
  const char* value = std::strchr(*word, '=');
  if (starts_with(*word, "--env-file")) return value ? value + 1 : word[1];
  if (starts_with(*word, "--experimental-default-config-file")) return "node.config.json";
  if (!starts_with(*word, "--experimental-config-file") && !starts_with(*word, "--config-file")) {
    return nullptr;
  }
  if (value) return value + 1;
  return word[1] && std::strstr(word[1], ".json") ? word[1] : "node.config.json";
}

}  // namespace

NodeOptions read_node_options(char* const* command_line) {
  NodeOptions options;
  Restrictions found;
  const char* variable = value_in(environ, "NODE_OPTIONS");
  if (variable) found.note_flags(variable);
  bool is_past_script = false;
  const bool has_arguments = takes_node_arguments();
  for (char* const* word = command_line + 1; has_arguments && *word; ++word) {
    if (std::strcmp(*word, "--") == 0) break;
    // Node looks for these files even among the script's arguments.
    if (const char* file = file_named_by(word)) {
      options.come_from_files = !variable;
      found.note_file(file);
    }
    const bool may_be_value = *word[-1] == '-' && !std::strchr(word[-1], '=');
    if (**word != '-' && !may_be_value) is_past_script = true;
    if (**word == '-' && !is_past_script) found.note_flags(*word);
  }
  options.forbids_probe =
      found.no_addons || (found.permission && !(found.allows_addons && found.allows_reading));
  return options;
}

}  // namespace borescope::preload
