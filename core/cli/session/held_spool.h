#pragma once

#include <memory>
#include <string>

#include "core/base/error.h"
#include "core/record/spool_file.h"

namespace borescope::cli {

// A spool that is held open, so that it can be used even after the program has deleted it.
class HeldSpool {
 public:
  // Beside `trace`, where someone whose `borescope run` was killed will look for it, or else in the
  // temporary folder.
  static Result<std::unique_ptr<HeldSpool>> create(const std::string& trace,
                                                   const record::SpoolSettings& settings);
  static Result<std::unique_ptr<HeldSpool>> open(const std::string& path);
  HeldSpool() = default;
  HeldSpool(const HeldSpool&) = delete;
  ~HeldSpool();

  // Its path() is our descriptor, in /proc.
  record::SpoolFile& file() { return file_; }
  const std::string& name() const { return name_; }
  bool is_deleted() const;
  void remove() const;

 private:
  record::SpoolFile file_;
  std::string name_;
  int descriptor_ = -1;
};

}  // namespace borescope::cli
