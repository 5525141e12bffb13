#include "core/trace/export/attachment.h"

#include <zstd.h>

#include <memory>

#include "core/base/base64.h"

namespace borescope::trace {

std::string compress_attachment(std::string_view bytes) {
  constexpr int kLevel = 3;  // Higher ones gain little on a log, and the user is waiting.
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, kLevel);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string packed;
  packed.resize_and_overwrite(ZSTD_compressBound(bytes.size()), [&](char* to, std::size_t room) {
    const std::size_t size = ZSTD_compress2(context.get(), to, room, bytes.data(), bytes.size());
    return ZSTD_isError(size) != 0 ? 0 : size;
  });
  return packed;
}

Result<std::string> decode_attachment(std::string_view base64, std::string_view compression) {
  std::optional<std::string> packed = from_base64(base64);
  if (!packed) return failure("is not base64");
  if (compression.empty()) return std::move(*packed);
  if (compression != kAttachmentCompression) return failure("has an unknown compression");
  const std::uint64_t size = ZSTD_getFrameContentSize(packed->data(), packed->size());
  if (size >= ZSTD_CONTENTSIZE_ERROR) return failure("is damaged");
  if (size > kMaxAttachmentBytes) return failure("would be over 4 GiB once unpacked");
  std::string bytes;
  bytes.resize_and_overwrite(size, [&](char* to, std::size_t) {
    return ZSTD_decompress(to, size, packed->data(), packed->size()) == size ? size : 0;
  });
  if (bytes.size() != size) return failure("is damaged");
  return bytes;
}

}  // namespace borescope::trace
