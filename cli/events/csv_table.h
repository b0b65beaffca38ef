#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/events/csv_header.h"
#include "cli/events/csv_rows.h"
#include "cli/events/number_style.h"
#include "learner/request/features.h"

namespace fedbandit {

// A CSV file with a header, as people save it, one row at a time. Its first rows decide the decimal
// mark and which columns hold numbers. Errors name the file and the line.
class CsvTable {
 public:
  // `known_column` helps to find the header, and may be empty. `decimal` is "point", "comma" or
  // empty.
  CsvTable(LineReader lines, std::string_view known_column, std::string_view decimal);

  // Throws Error if there is no such column. Its values are then left out of the features.
  std::size_t claim_column(std::string_view name);

  // Moves to the next row, or returns false at the end.
  bool next_row();
  // The same, for a quick look at one column: it gives that cell alone and checks nothing else.
  std::optional<std::string_view> next_text(std::size_t column);

  [[nodiscard]] std::string_view text(std::size_t column) const { return trimmed(rows_[column]); }
  // NaN where the value is missing, and empty where it is text.
  [[nodiscard]] std::optional<double> number(std::size_t column) const;
  // Overwrites `features` with every column that was not claimed.
  void read_features(Features& features);

  [[nodiscard]] const CsvHeader& header() const { return header_; }
  [[nodiscard]] std::uint64_t line() const { return rows_.line(); }
  [[nodiscard]] const LineReader& lines() const { return rows_.lines(); }
  // "<file>, line <line>: column <name>: <message>"
  [[nodiscard]] Error error_in(std::size_t column, std::string_view message) const;

 private:
  void name_columns();
  void study(CsvRows sample);
  void lay_out();
  void check_width() const;
  [[nodiscard]] bool repeats_header() const;
  double read_unusual_number(std::size_t column, Features& features);
  void add_category(std::size_t column, Features& features) const;

  CsvHeader header_;
  CsvRows rows_;
  NumberStyle style_;
  std::vector<std::string> names_;  // The header's, with its gaps filled.
  std::vector<std::size_t> number_columns_;
  std::vector<std::size_t> category_columns_;
  std::vector<bool> warns_of_text_;  // For each column: it had numbers, and no warning yet.
  Features layout_;                  // The number columns, which every row shares.
};

}  // namespace fedbandit
