#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/record/facts.h"

namespace borescope::diagnose {

// One row of a state table. A field that the table lacks reads as zero or empty.
class Row {
 public:
  std::uint64_t id(std::string_view field) const;
  double number(std::string_view field) const;
  bool flag(std::string_view field) const { return cell(field) == "true"; }
  std::string text(std::string_view field) const;
  std::vector<std::string> lines(std::string_view field) const;
  std::vector<std::uint64_t> ids(std::string_view field) const;
  // A value that this release does not know reads as the first.
  template <typename Fact>
  Fact fact(std::string_view field) const {
    return record::named<Fact>(name(field)).value_or(Fact{});
  }
  std::string_view name(std::string_view field) const;

 private:
  friend class Tables;

  std::string_view cell(std::string_view field) const;

  std::vector<std::string_view> fields_;
  std::vector<std::string_view> cells_;
};

// Reads `metadata.borescope.tables` in place, since a table may have millions of rows.
class Tables {
 public:
  explicit Tables(std::string_view json);

  void for_each_row(std::string_view table, const std::function<void(const Row&)>& visit);
  bool has(std::string_view table) const { return tables_.contains(table); }
  bool damaged() const { return damaged_; }

 private:
  std::map<std::string_view, std::string_view> tables_;
  bool damaged_ = false;
};

// Calls `visit` with the text of each item. False if `json` is no array.
bool for_each_item(std::string_view json, const std::function<void(std::string_view)>& visit);

}  // namespace borescope::diagnose
