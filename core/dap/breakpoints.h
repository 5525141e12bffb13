#pragma once

#include "core/dap/sources.h"
#include "core/debug/session.h"

namespace borescope::dap {

// The editor's breakpoints, as the session's stop points and with their ids. The editor replaces a
// group at a time: those of a file, or all of another kind.
class Breakpoints {
 public:
  Breakpoints(replay::Session& session, Sources& sources) : session_(session), sources_(sources) {}

  // The requests that set them.
  Json set_in_source(const Arguments& arguments);
  Json set_on_functions(const Arguments& arguments);
  Json set_on_instructions(const Arguments& arguments);
  Json set_on_data(const Arguments& arguments);
  Json set_on_exceptions(const Arguments& arguments);

  // The answer to `dataBreakpointInfo`. A condition will mean what it does in `scope`.
  Json offer_data(const replay::Scope& scope, const std::string& name,
                  const Result<replay::Scope::Target>& target);
  // The reason of a `stopped` event.
  const char* reason_for(std::uint32_t id) const;
  // Forgets the ids that the console has deleted, and returns them.
  std::vector<std::uint32_t> take_deleted();

 private:
  struct Entry {
    Json wanted;
    Json answer;
    std::uint32_t id = 0;
  };
  struct Watchable {
    replay::StopPoint point;
    replay::CodeScope code;
    replay::Activation call;
  };
  // It may add to the answer.
  using Maker = std::function<replay::StopPoint(const Arguments& wanted, Json& answer)>;

  Json replace(const std::string& group, const std::vector<Arguments>& all, const Maker& make);
  replay::StopPoint at(replay::Locations locations, const Arguments& wanted,
                       std::string function = "") const;

  replay::Session& session_;
  Sources& sources_;
  std::map<std::string, std::vector<Entry>> groups_;
  std::map<std::string, Watchable> watchables_;  // By dataId.
};

}  // namespace borescope::dap
