#pragma once

namespace borescope::preload {

// What must be known of a Node's options before it reads them.
struct NodeOptions {
  // It reads --env-file or a configuration file, whose options a NODE_OPTIONS would replace.
  bool come_from_files = false;
  // The permission model, or --no-addons, would keep the probe from loading.
  bool forbids_probe = false;
};

NodeOptions read_node_options(char* const* command_line);

}  // namespace borescope::preload
