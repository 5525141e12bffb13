#pragma once

// Does to a store what the records between two crossings say that the host did.

#include <memory>

#include "core/replay/playback/record_cursor.h"

namespace borescope::replay {

// `record` is a kInstance, after its id and its module's name. The start function is not called:
// the log has that call. `js_tag` stands for WebAssembly.JSTag.
void replay_instantiation(RecordCursor& record, const std::shared_ptr<const wasm::Module>& module,
                          interp::Tag& js_tag);

// For the tags from kMemoryGrown to kMemoryHash, kMemoryChanged and kMemoryCopied, and for kRaced
// after its access.
void replay_change(recording::Tag tag, RecordCursor& record);

// Makes a shared memory at least `end` bytes long, if its limits allow that.
void grow_to_hold(interp::Memory& memory, std::uint64_t end);

}  // namespace borescope::replay
