#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "core/interp/host.h"
#include "core/replay/symbols.h"

namespace borescope::gui {

// Stands between a run and its host, and notes each call across the first time that it happens.
// Any thread may read the notes while the run goes on.
class HostJournal : public interp::Host {
 public:
  // Later calls still have their boundaries.
  static constexpr std::size_t kMostListedCalls = 1'000'000;

  struct Call {
    // Of the instruction that called the host, or the first of the function that the host called.
    std::uint64_t step = 0;
    bool is_import = false;
    std::uint32_t depth = 0;
    std::string name;
    std::string arguments;
    std::optional<std::string> outcome;  // Results, or how it failed. Empty while it is open.
  };

  // Where one of the host's calls into Wasm begins or ends. They are numbered from 0.
  struct Boundary {
    std::uint64_t step = 0;
    std::uint64_t call : 63 = 0;
    bool is_end : 1 = false;
  };

  // `output` is the file that the host writes the program's output to, or -1.
  HostJournal(std::unique_ptr<interp::Host> host, replay::Symbols symbols, int output = -1);

  interp::HostAction resume(interp::Store& store, const interp::HostEvent& event) override;
  bool allows_growth(interp::Store& store) override { return host_->allows_growth(store); }
  std::any save() const override { return std::pair(position_, host_->save()); }
  void restore(const std::any& saved) override;

  std::size_t call_count() const;
  Call call(std::size_t index) const;
  // The last listed call that began at or before `step`.
  std::optional<std::size_t> call_before(std::uint64_t step) const;
  std::optional<std::uint64_t> first_step_of(std::uint64_t call_into_wasm) const;
  // The last boundary at or before `step`, and the next, as far as they are known.
  std::pair<std::optional<Boundary>, std::optional<Boundary>> boundaries(std::uint64_t step) const;
  // How many bytes the program had written before `step`.
  std::uint64_t output_size(std::uint64_t step) const;

 private:
  // Values are kept as text, since a reference means something else at another step.
  struct Text {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };
  struct Entry {
    std::uint64_t step = 0;
    std::uint32_t depth = 0;
    bool is_import = false;
    Text name;
    Text arguments;
    std::optional<Text> outcome;
  };
  struct OpenCall {
    std::optional<std::size_t> entry;
    std::optional<std::uint64_t> number;  // Of a call into Wasm.
  };

  void note(const interp::Store& store, const interp::HostEvent& event);
  void note(const interp::Store& store, const interp::HostAction& action, std::uint64_t step);
  void begin(const interp::Store& store, const interp::Function& function,
             std::span<const interp::Value> arguments, std::uint64_t step);
  void end(std::string_view outcome, std::uint64_t step);
  Text keep(std::string_view text);

  std::unique_ptr<interp::Host> host_;
  replay::Symbols symbols_;
  int output_;
  std::uint64_t position_ = 0;  // How often the host has been resumed, up to the current step.
  std::uint64_t noted_ = 0;
  std::vector<OpenCall> open_;
  std::unordered_map<std::uint32_t, Text> names_;  // By the function's address.

  mutable std::mutex mutex_;
  std::string texts_;
  std::deque<Entry> entries_;
  std::deque<Boundary> boundaries_;
  std::deque<std::uint64_t> first_steps_;
  std::deque<std::pair<std::uint64_t, std::uint64_t>> output_sizes_;  // Step and size.
};

}  // namespace borescope::gui
