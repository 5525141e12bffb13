#include "core/trace/export/fields.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "core/base/text.h"
#include "core/trace/export/trace_writer.h"

namespace borescope::trace {
namespace {

void append_list(std::string& json, std::string_view bytes) {
  json += '[';
  for (std::size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    std::uint64_t item = 0;
    std::memcpy(&item, bytes.data() + at, 8);
    json.append(at == 0 ? "" : ",").append(fmt::format_int(item).c_str());
  }
  json += ']';
}

}  // namespace

void append_field(std::string& json, const Spool& spool, const RecordSet& set,
                  const SpoolRecord& record, std::size_t field) {
  using enum FieldInfo::Type;
  const FieldInfo& info = set.fields[field];
  const std::uint64_t word = record[field];
  switch (info.type) {
    case kNumber:
    case kId:
      json += fmt::format_int(static_cast<std::int64_t>(word)).c_str();
      break;
    case kString: {
      const std::string text = spool.string(word, kMaxNameBytes);
      append_json_string(json, set.category == "task" ? short_function_name(text) : text);
      break;
    }
    case kData:
      append_json_string(json, spool.string(word));
      break;
    case kBool:
      json += word != 0 ? "true" : "false";
      break;
    case kDuration:
      append_microseconds(json, word);
      break;
    case kTime:
      append_microseconds(json, spool.relative_time(word));
      break;
    case kReal: {
      const auto real = std::bit_cast<double>(word);
      json += fmt::to_string(std::isfinite(real) ? real : 0);
      break;
    }
    case kChoice:
      append_json_string(json, word < info.choices.size() ? info.choices[word] : "");
      break;
    case kText:
      append_json_string(json, record.text);
      break;
    case kList:
      append_list(json, record.text);
      break;
  }
}

std::string short_function_name(std::string_view signature) {
  constexpr std::string_view kAnonymous[] = {"(anonymous namespace)::", "{anonymous}::"};
  std::string name;
  int template_depth = 0;
  while (!signature.empty()) {
    const auto* anonymous = std::ranges::find_if(
        kAnonymous, [&](std::string_view prefix) { return signature.starts_with(prefix); });
    if (anonymous != std::end(kAnonymous)) {
      signature.remove_prefix(anonymous->size());
      continue;
    }
    const char next = signature.front();
    signature.remove_prefix(1);
    if (next == '<' || next == '>') {
      template_depth += next == '<' ? 1 : -1;
    } else if (template_depth == 0) {
      if (next == '(') break;
      name += next;
    }
  }
  if (!name.contains("::")) return name;
  name.erase(0, name.find_last_of(" *&") + 1);
  for (const std::string_view space : {"v8::", "internal::", "wasm::"}) {
    if (name.starts_with(space)) name.erase(0, space.size());
  }
  return name;
}

}  // namespace borescope::trace
