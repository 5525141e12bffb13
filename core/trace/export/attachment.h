#pragma once

// The bytes that a trace carries: in base64, after zstd if "compression" says so.

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/error.h"

namespace borescope::trace {

// A few kilobytes can claim any size.
constexpr std::uint64_t kMaxAttachmentBytes = std::uint64_t{4} << 30;
constexpr std::string_view kAttachmentCompression = "zstd";

std::string compress_attachment(std::string_view bytes);
// `compression` is empty for none. An error goes after the attachment's name.
Result<std::string> decode_attachment(std::string_view base64, std::string_view compression);

}  // namespace borescope::trace
