// The commands and expressions of `borescope step`. An input is a script, whose first line also
// chooses the generated module that it runs on.

#include "core/prompt/prompt.h"

#include <ranges>

#include "core/wasm/decoder.h"
#include "core/wasm/encoder.h"
#include "fuzz/generator/module_generator.h"
#include "fuzz/support/sample_host.h"
#include "fuzz/support/target.h"

namespace borescope::fuzz {
namespace {

constexpr std::uint32_t kSubjectCount = 32;
constexpr int kBudget = 120;
constexpr std::uint64_t kStepLimit = 2000;

struct Subject {
  std::shared_ptr<const wasm::Module> module;
  std::vector<std::string> calls;
};

// A source map with a line for every eight bytes.
std::string source_map_section(std::size_t module_size) {
  std::string mappings = "AAAA";
  std::string source;
  for (std::size_t offset = 0; offset < module_size; offset += 8) {
    mappings += ",QACA";
    source += R"(\u001b[2J\n)";
  }
  const std::string url = fmt::format(
      R"(data:,{{"sources":["a.c"],"sourcesContent":["{}"],"mappings":"{}"}})", source, mappings);
  const std::string payload = wasm::Encoder().sized("sourceMappingURL").sized(url).take();
  return wasm::Encoder().section(wasm::SectionId::kCustom, payload).take();
}

// One whose run ends, or `continue` would not.
Subject make_subject(Random random) {
  while (true) {
    const auto generated = wasm::decode_module(generate_module(random, kBudget)).value();
    const std::optional<Harness> harness = make_harness(*generated, Imports::kKeep);
    if (!harness) continue;
    const std::string bytes = harness->bytes + source_map_section(harness->bytes.size());
    Subject subject{wasm::decode_module(bytes).value(), harness->calls};
    interp::Store store;
    SampleHost host(subject.module, subject.calls);
    interp::Thread thread(store, host);
    thread.run(kStepLimit);
    if (thread.has_ended()) return subject;
  }
}

const Subject& subject_of(std::string_view script) {
  static std::array<Subject, kSubjectCount> subjects;
  const std::uint32_t index = Random(script.substr(0, script.find('\n'))).below(kSubjectCount);
  if (!subjects[index].module) subjects[index] = make_subject(Random(index));
  return subjects[index];
}

void check(std::string_view script) {
  const Subject& subject = subject_of(script);
  announce(subject.module->bytes, "step FILE --invoke " + subject.calls.front());
  replay::Program program{std::make_unique<SampleHost>(subject.module, subject.calls)};
  program.symbols.add(subject.module, "");
  replay::Session session(std::move(program));
  replay::Prompt prompt(session, [](std::string_view text) {
    check_terminal_text(std::string(text), "the prompt's answer");
  });
  for (const auto line : std::views::split(script, '\n')) {
    tally(prompt.execute(std::string_view(line)) ? "lines obeyed" : "lines refused");
  }
}

}  // namespace
}  // namespace borescope::fuzz

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  borescope::fuzz::check(borescope::fuzz::as_text(data, size));
  return 0;
}
