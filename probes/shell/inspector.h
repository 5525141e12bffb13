#pragma once

#include <v8.h>

#include <memory>
#include <string>

namespace borescope::shell {

// Serves V8's inspector for a context, for as long as the result lives. A request is handled in a
// foreground task or an interrupt, whichever comes first. Throws if the port is taken.
std::shared_ptr<void> serve_inspector(v8::Platform* platform, v8::Local<v8::Context> context,
                                      std::uint16_t port, const std::string& title);

}  // namespace borescope::shell
