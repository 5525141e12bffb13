#include "core/wasm/function_validator.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/wasm/module_limits.h"
#include "core/wasm/typing_rules.h"

namespace borescope::wasm {

FunctionValidator::FunctionValidator(const Module& module)
    : module_(module), reader_(module.bytes, {}) {}

void FunctionValidator::reset(ByteRange range) {
  reader_ = ByteReader(module_.bytes, range);
  height_ = 0;
  untouched_height_ = 0;
  locals_.clear();
  is_unset_.clear();
  initialized_locals_.clear();
  controls_.clear();
  controls_.push_back({.offset = range.begin, .is_function = true});
}

void FunctionValidator::start(std::uint32_t function) {
  const DefinedType& type = module_.function_type(function);
  const ByteRange body = module_.functions[function].body;
  reset(body);
  is_constant_ = false;
  controls_.back().signature = &type;
  locals_ = type.params;
  for (const LocalGroup& group : read_local_groups(reader_, module_.types.size())) {
    if (!group.type.is_defaultable()) {
      is_unset_.resize(locals_.size(), false);
      is_unset_.resize(locals_.size() + group.count, true);
    }
    locals_.insert(locals_.end(), group.count, group.type);
  }
  defaulted_local_count_ =
      is_unset_.empty() ? locals_.size() : std::ranges::find(is_unset_, true) - is_unset_.begin();
  if (!is_unset_.empty()) is_unset_.resize(locals_.size(), false);
  if (locals_.size() > kMaxLocals) {
    reader_.fail(Fault::kOverLimit, body.begin,
                 fmt::format("expected at most {} locals, found {}", kMaxLocals, locals_.size()));
  }
}

void FunctionValidator::start_constant(ByteRange range, ValueType expected) {
  reset(range);
  is_constant_ = true;
  controls_.back().single_result = expected;
}

const Instruction* FunctionValidator::read() {
  if (controls_.empty()) {
    if (!is_constant_ && !reader_.at_end()) {
      reader_.fail(Fault::kMalformed, offset(),
                   fmt::format("expected nothing after the function's last end, found {} bytes",
                               reader_.remaining()));
    }
    return nullptr;
  }
  if (reader_.at_end()) {
    reader_.fail(Fault::kMalformed, offset(), "expected the instruction end, found no more bytes");
    return nullptr;
  }
  read_instruction(reader_, module_.types.size(), instruction_);
  return reader_.ok() ? &instruction_ : nullptr;
}

void FunctionValidator::apply() {
  untouched_height_ = height_;
  TypingRules(*this).apply();
}

bool FunctionValidator::finish() {
  while (true) {
    if (!is_constant_ && reader_.ok() && !controls_.empty()) skim();
    if (read() == nullptr) return reader_.ok();
    apply();
  }
}

}  // namespace borescope::wasm
