#pragma once

#include <algorithm>

#include "core/interp/host.h"
#include "fuzz/generator/random.h"
#include "fuzz/support/harness.h"

namespace borescope::fuzz {

// Makes each call of a Harness in turn, whatever the last one did. Its functions write to memory,
// call back, throw and trap, as the step decides.
class SampleHost : public interp::Host {
 public:
  SampleHost(std::shared_ptr<const wasm::Module> module, std::vector<std::string> calls)
      : module_(std::move(module)), calls_(std::move(calls)) {}

  interp::HostAction resume(interp::Store& store, const interp::HostEvent& event) override {
    using Kind = interp::HostEvent::Kind;
    if (event.kind == Kind::kStart && !instantiate(store)) return interp::HostAction::finish();
    if (event.depth == 0) {
      return next_call_ < calls_.size() ? call(store, next_call_++) : interp::HostAction::finish();
    }
    if (event.kind == Kind::kThrew) return interp::HostAction::raise(event.exception);
    if (event.kind == Kind::kTrapped) return interp::HostAction::trap(event.message);
    return answer(store, event);
  }

  std::any save() const override { return next_call_; }
  void restore(const std::any& saved) override { next_call_ = std::any_cast<std::size_t>(saved); }

 private:
  static constexpr std::uint32_t kDeepestCallback = 3;

  bool instantiate(interp::Store& store) const {
    std::vector<interp::External> imports;
    for (const wasm::Import& import : module_->imports) {
      imports.push_back(*store.add_stand_in(module_, import, imports.size()));
    }
    return store.instantiate(module_, imports).has_value();
  }

  interp::HostAction call(interp::Store& store, std::size_t index) const {
    const interp::External exported = *store.instances()[0].find_export(calls_[index]);
    return interp::HostAction::call(*std::get<interp::Function*>(exported), {});
  }

  interp::HostAction answer(interp::Store& store, const interp::HostEvent& event) const {
    Random random(event.step * kDeepestCallback + event.depth);
    if (store.memories().size() != 0) {
      std::ignore = store.memories()[0].write(random.below(wasm::kPageSize), "host");
    }
    const bool may_call =
        event.kind == interp::HostEvent::Kind::kCalled && event.depth < kDeepestCallback;
    if (may_call && random.one_in(4)) return call(store, random.below(calls_.size()));
    if (store.tags().size() != 0 && random.one_in(8)) {
      const interp::Tag& tag = store.tags()[0];
      if (const auto values = defaults(store.types().definition(tag.type_id).params)) {
        return interp::HostAction::raise(*store.add_exception(tag, *values));
      }
    }
    auto results = defaults(store.type_of(*event.function).results);
    if (!results || random.one_in(16)) return interp::HostAction::trap("the host refused");
    return interp::HostAction::give(std::move(*results));
  }

  static std::optional<std::vector<interp::Value>> defaults(
      std::span<const wasm::ValueType> types) {
    if (!std::ranges::all_of(types, &wasm::ValueType::is_defaultable)) return std::nullopt;
    std::vector<interp::Value> values;
    for (const wasm::ValueType type : types) values.push_back({type});
    return values;
  }

  std::shared_ptr<const wasm::Module> module_;
  std::vector<std::string> calls_;
  std::size_t next_call_ = 0;
};

}  // namespace borescope::fuzz
