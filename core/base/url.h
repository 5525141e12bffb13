#pragma once

#include <string>
#include <string_view>

namespace borescope {

// Whether it begins with a scheme, such as `webpack:`.
bool has_scheme(std::string_view url);
std::string without_percent_escapes(std::string_view text);
std::string with_percent_escapes(std::string_view path);

// The path that a `file:` URL names. Anything else is returned as it is.
std::string path_of_url(std::string_view url);

// What the URL `reference` names when it is read in `folder`, which is a path or a URL: a path for
// a local file, and otherwise a URL.
std::string resolve_url(std::string_view reference, const std::string& folder);

}  // namespace borescope
