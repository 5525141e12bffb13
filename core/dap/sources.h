#pragma once

#include "core/dap/arguments.h"
#include "core/debug/frames.h"
#include "core/debug/locations.h"
#include "core/debug/source_files.h"

namespace borescope::dap {

// Whether the editor counts from 0 or from 1.
struct Numbering {
  int first_line = 1;
  int first_column = 1;
};

// Code as the editor shows it: a file on disk, a text that a source map embeds, or else the listing
// of a function.
class Sources {
 public:
  Sources(const replay::Symbols& symbols, replay::SourceFiles files, Numbering numbering)
      : symbols_(symbols), files_(std::move(files)), numbering_(numbering) {}

  // {"source", "line", "column"}, for a frame of Wasm.
  Json place_of(const replay::Frame& frame);
  // The same for a source line. Null if its file is not at hand.
  Json place_of(const replay::ModuleSymbols& module, const wasm::SourceLocation& place);

  // One of the files that a module's lines name.
  struct File {
    const replay::ModuleSymbols* module = nullptr;
    std::string name;
    auto operator<=>(const File&) const = default;
  };
  // Those that the editor's source stands for.
  std::vector<File> files_of(const Arguments& source);
  // A line from the editor, counted from 1.
  std::uint32_t line_of(const Arguments& arguments) const;

  struct Line {
    replay::Locations locations;
    std::uint32_t number = 0;  // As the editor counts.
  };
  // The first line with code, from `line` on. It refuses, saying why, if there is none.
  Line find_code(const Arguments& source, std::uint32_t line);

  // The request `source`.
  Json content(const Arguments& arguments) const;

 private:
  struct Listing {
    const replay::ModuleSymbols* module = nullptr;
    std::uint32_t function = 0;
    auto operator<=>(const Listing&) const = default;
  };
  using Text = std::variant<File, Listing>;

  const Json& source_of(const File& file);
  std::size_t reference_to(const Text& text);
  const Text* find_text(const Arguments& source) const;
  const std::vector<wasm::ListingLine>& lines_of(const Listing& listing);
  Json place(Json source, std::uint32_t line, std::uint32_t column) const;

  const replay::Symbols& symbols_;
  replay::SourceFiles files_;
  Numbering numbering_;
  std::map<File, Json> known_files_;
  std::map<Listing, std::vector<wasm::ListingLine>> listings_;
  std::vector<Text> texts_;  // By sourceReference, which counts from 1.
};

}  // namespace borescope::dap
