#include "core/replay/standalone/run_trace.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/base/base64.h"
#include "core/base/text.h"
#include "core/trace/export/attachment.h"
#include "core/trace/json_cursor.h"
#include "core/wasm/decoder.h"

namespace borescope::replay {
namespace {

using Json = nlohmann::json;

constexpr const char* kMember = "wasm_run";
constexpr const char* kModuleAttachment = "module.wasm";
constexpr const char* kLogAttachment = "wasi.log";

// In base64, since arguments need not be UTF-8 and must come back as they were.
Json encoded(const std::vector<std::string>& texts) {
  Json list = Json::array();
  for (const std::string& text : texts) list.push_back(to_base64(text));
  return list;
}

std::string decoded(const Json& text) {
  return from_base64(text.get_ref<const std::string&>()).value();
}

std::vector<std::string> decoded_list(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& text : list) texts.push_back(decoded(text));
  return texts;
}

std::string attachment(const Json& metadata, const std::string& name) {
  for (const Json& item : metadata.at("attachments")) {
    if (item.at("name") != name) continue;
    Result<std::string> bytes = trace::decode_attachment(
        item.at("base64").get_ref<const std::string&>(), item.value("compression", ""));
    if (!bytes) throw std::runtime_error("its attachment " + name + " " + bytes.error().message);
    return std::move(*bytes);
  }
  throw std::runtime_error("it lacks the attachment " + name);
}

Result<Program> open_parsed(const Json& metadata) {
  const Json& run = metadata.at(kMember);
  auto module = wasm::decode_module(attachment(metadata, kModuleAttachment));
  if (!module) return failure("the trace's module is invalid at " + module.error().describe());
  const Invocation invocation{.function = decoded(run.at("function")),
                              .arguments = decoded_list(run.at("arguments")),
                              .command_line = decoded_list(run.at("command_line")),
                              .environment = decoded_list(run.at("environment"))};
  const int version = run.value("log_version", 1);
  if (version < 1 || version > OutsideWorld::kVersion) {
    return failure("the trace's log of WASI is from a later Borescope");
  }
  auto host = ModuleHost::create(
      std::make_shared<ModuleSymbols>(std::move(*module), decoded(run.at("module"))), invocation,
      OutsideWorld(OutsideWorld::Mode::kSealed, attachment(metadata, kLogAttachment), version));
  if (!host) return std::unexpected(host.error());
  Program program = to_program(std::move(*host));
  program.opens_at_trap = run.at("trapped");
  return program;
}

}  // namespace

void write_run_trace(trace::TraceWriter& writer, const ModuleHost& host, const interp::Store& store,
                     interp::Thread& thread, StepRange range) {
  const ModuleSymbols& module = *host.module();
  Symbols symbols;
  symbols.add(host.module());
  writer.name_process(1, module.label);
  writer.name_thread(1, 1, "Wasm steps");
  const StepRange written = write_step_events(writer, store, thread, symbols, range);
  while (!thread.has_ended()) thread.run(interp::Thread::kNoLimit);

  std::vector<std::string> limits;
  if (written.to - written.from < thread.steps()) {
    limits.push_back(
        fmt::format("The timeline shows steps {} to {} of {}. The debugger reaches them all.",
                    written.from, written.to, thread.steps()));
    std::string arguments = R"("step":0,"label":)";
    append_json_string(arguments, module.names.function(host.entry()) + ", the whole run");
    writer.write({.name = "wasm.call",
                  .category = "wasm.call",
                  .duration = thread.steps() * kNanosecondsPerStep,
                  .args = arguments});
  }
  writer.begin_metadata(limits, 0);
  writer.attach(kModuleAttachment, 1, module.module->bytes);
  writer.attach(kLogAttachment, 1, host.world().log());
  const Invocation& invocation = host.invocation();
  writer.begin_member(kMember);
  writer.append(Json{{"module", to_base64(module.label)},
                     {"function", to_base64(invocation.function)},
                     {"arguments", encoded(invocation.arguments)},
                     {"command_line", encoded(invocation.command_line)},
                     {"environment", encoded(invocation.environment)},
                     {"log_version", host.world().version()},
                     {"steps", thread.steps()},
                     {"trapped", thread.state() == interp::State::kTrapped}}
                    .dump());
  writer.finish();
}

bool is_run_trace(std::string_view metadata) {
  return !trace::json_member(metadata, kMember).empty();
}

Result<Program> open_run_trace(std::string_view metadata) {
  try {
    return open_parsed(Json::parse(metadata));
  } catch (const std::exception& error) {
    return failure(fmt::format("the trace's record of the run is damaged: {}", error.what()));
  }
}

}  // namespace borescope::replay
