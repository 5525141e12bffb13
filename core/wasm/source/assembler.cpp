#include "core/wasm/source/assembler.h"

#include <fmt/format.h>
#include <wabt/binary-writer.h>
#include <wabt/wast-parser.h>

#include <algorithm>

#include "core/wasm/opcode.h"
#include "core/wasm/source/isolated.h"
#include "core/wasm/source/old_spellings.h"
#include "core/wasm/text_writer.h"
#include "core/wasm/utf8.h"

namespace borescope::wasm {
namespace {

constexpr std::size_t kStackBytesPerLevel = 4096;
constexpr std::size_t kLongestMessage = 300;

std::unexpected<Error> failure_at(const wabt::Location& at, std::string_view message) {
  return failure(fmt::format("{}:{}:{}: {}", at.filename, at.line, at.first_column,
                             message.substr(0, kLongestMessage)));
}

bool is_gc_word(std::string_view word) {
  return word == "rec" || word == "sub" ||
         std::ranges::contains(kOpcodeTable, word, &OpcodeInfo::text);
}

// WABT lacks identifiers in quotes, which our own listings use. $"a b" becomes $a%20b.
std::optional<std::string> unquoted_identifier(std::string_view word) {
  if (word.size() < 4 || !word.starts_with("$\"") || !word.ends_with('"')) return std::nullopt;
  std::string identifier = "$";
  for (const char next : word.substr(2, word.size() - 3)) {
    identifier += is_identifier_character(next)
                      ? std::string(1, next)
                      : fmt::format("%{:02x}", static_cast<unsigned char>(next));
  }
  return identifier;
}

// How a token that does not follow "(" changes the nesting.
int nesting_change(wabt::TokenType type) {
  using enum wabt::TokenType;
  if (type == Block || type == Loop || type == If || type == Try || type == TryTable) return 1;
  return type == End || type == Delegate ? -1 : 0;
}

// Replaces old spellings, and refuses what WABT would explain badly or not survive.
Result<std::string> prepare(std::string_view text, const std::string& file_name) {
  wabt::Errors ignored;
  const auto lexer =
      wabt::WastLexer::CreateBufferLexer(file_name, text.data(), text.size(), &ignored);
  std::string modern;
  const char* copied = text.data();
  std::ptrdiff_t nesting = 0;
  bool follows_parenthesis = false;
  for (wabt::Token token; (token = lexer->GetToken()).token_type() != wabt::TokenType::Eof;) {
    const wabt::TokenType type = token.token_type();
    if (!follows_parenthesis) nesting += nesting_change(type);
    follows_parenthesis = type == wabt::TokenType::Lpar;
    if (follows_parenthesis || type == wabt::TokenType::LparAnn) ++nesting;
    if (type == wabt::TokenType::Rpar) --nesting;
    if (std::cmp_greater(nesting, kMaxTextNesting)) {
      return failure_at(token.loc, fmt::format("nested more than {} deep", kMaxTextNesting));
    }
    if (type != wabt::TokenType::Reserved) continue;
    const std::string_view word = token.text();
    if (const auto current =
            word.starts_with('$') ? unquoted_identifier(word) : current_spelling(word)) {
      // Padded, so that the columns in errors stay true.
      modern.append(copied, word.data()).append(fmt::format("{:{}}", *current, word.size()));
      copied = word.data() + word.size();
    } else if (is_gc_word(word)) {
      return failure_at(token.loc, fmt::format("WABT cannot assemble `{}`; give the module in "
                                               "binary form, as `wasm-tools parse` writes it",
                                               word));
    }
  }
  return modern.append(copied, text.data() + text.size());
}

// WABT does not say which character it refuses, and those pasted from a page look like good ones.
std::string describe_character(std::string_view text, const wabt::Location& at) {
  for (int line = 1; line < at.line; ++line) text.remove_prefix(text.find('\n') + 1);
  text = text.substr(std::min<std::size_t>(at.first_column - 1, text.size()));
  if (text.starts_with("\u00a0")) return "unexpected no-break space; type a plain space";
  if (text.starts_with("\u201c") || text.starts_with("\u201d")) {
    return "unexpected curly quote; type a straight one";
  }
  const std::string_view start = text.substr(0, 4);
  if (utf8_prefix_length(start) > 1 && static_cast<unsigned char>(start.front()) >= 0x80) {
    return R"(unexpected character that is not ASCII; a name that holds one needs quotes, as $"é")";
  }
  return "unexpected byte " + string_literal(text.substr(0, 1));
}

Result<std::string> run_wabt(const std::string& text, const std::string& file_name) {
  wabt::Features features;
  features.EnableAll();
  // Left on, these would write what is not Wasm 3.0.
  features.disable_compact_imports();
  features.disable_custom_page_sizes();
  features.disable_wide_arithmetic();

  wabt::Errors errors;
  const auto lexer =
      wabt::WastLexer::CreateBufferLexer(file_name, text.data(), text.size(), &errors);
  wabt::WastParseOptions parse_options(features);
  std::unique_ptr<wabt::Module> module;
  wabt::Result result = wabt::ParseWatModule(lexer.get(), &module, &errors, &parse_options);
  wabt::MemoryStream stream;
  if (wabt::Succeeded(result)) {
    wabt::WriteBinaryOptions write_options;
    write_options.features = features;
    write_options.write_debug_names = true;
    result = wabt::WriteBinaryModule(&stream, module.get(), write_options);
  }
  const auto error = std::ranges::find(errors, wabt::ErrorLevel::Error, &wabt::Error::error_level);
  if (error != errors.end()) {
    wabt::Location at = error->loc;
    at.filename = file_name;
    return failure_at(
        at, error->message == "unexpected char" ? describe_character(text, at) : error->message);
  }
  if (wabt::Failed(result)) return failure(file_name + ": WABT could not assemble it");
  return std::string(stream.output_buffer().data.begin(), stream.output_buffer().data.end());
}

}  // namespace

Result<std::string> assemble(std::string_view text, const std::string& file_name) {
  return prepare(without_byte_order_mark(text), file_name).and_then([&](const std::string& modern) {
    return run_isolated([&] { return run_wabt(modern, file_name); },
                        kMaxTextNesting * kStackBytesPerLevel, file_name + ": WABT");
  });
}

}  // namespace borescope::wasm
