#pragma once

#include <cstdint>

// What the decoder refuses. None is lower than V8's. docs/wasm-modules.md lists them.
namespace borescope::wasm {

constexpr std::uint32_t kMaxModuleSize = 1U << 30;
constexpr std::uint32_t kMaxFunctionSize = 7'654'321;
// Of types, imports, exports, and of the functions, globals and tags that a module defines.
constexpr std::uint32_t kMaxDefinitions = 1'000'000;
constexpr std::uint32_t kMaxTables = 100'000;
constexpr std::uint32_t kMaxMemories = 100'000;
constexpr std::uint32_t kMaxDataSegments = 100'000;
constexpr std::uint32_t kMaxElementSegments = 10'000'000;
constexpr std::uint32_t kMaxSegmentElements = 10'000'000;
constexpr std::uint32_t kMaxParams = 1'000;
constexpr std::uint32_t kMaxResults = 1'000;
constexpr std::uint32_t kMaxLocals = 50'000;  // With the parameters.
constexpr std::uint32_t kMaxFields = 10'000;
constexpr std::uint32_t kMaxSubtypeDepth = 63;
constexpr std::uint32_t kMaxFixedArrayLength = 10'000;
// More than a function has bytes, so only instructions with many results can reach it.
constexpr std::uint32_t kMaxStackHeight = 1U << 24;
// For a count that only the bytes of its section or function bound.
constexpr std::uint32_t kUnlimited = UINT32_MAX;

}  // namespace borescope::wasm
