#include "core/base/error.h"

#include <cerrno>
#include <system_error>

namespace borescope {

std::unexpected<Error> system_failure(const std::string& what) {
  const int code = errno;
  return failure(what + ": " + std::generic_category().message(code));
}

}  // namespace borescope
