#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/events/line_reader.h"

namespace fedbandit {

// Without the spaces around it, no-break ones included.
std::string_view trimmed(std::string_view text);

// Rows of cells, quoted as in RFC 4180. Rows with nothing in them are passed over.
class CsvRows {
 public:
  CsvRows(LineReader lines, char delimiter) : lines_(std::move(lines)), delimiter_(delimiter) {}

  // Moves to the next row, or returns false at the end. Throws Error if its quotes are wrong, after
  // which the rows that follow can still be read.
  bool next();
  // The same, but gives the one cell at `column` of `width`, at a fraction of the cost. It trusts
  // the row to have that width.
  std::optional<std::string_view> next_cell(std::size_t column, std::size_t width);
  // Makes every cell available after next_cell(). Returns whether any of them holds something.
  bool split();
  // The rows that come next, as in LineReader::sample().
  [[nodiscard]] CsvRows sample() { return {lines_.sample(), delimiter_}; }

  [[nodiscard]] std::size_t size() const { return size_; }
  // Unquoted but not trimmed. LineReader::kPadding bytes after it may be read.
  [[nodiscard]] std::string_view operator[](std::size_t i) const {
    return {text_.data() + starts_[i], starts_[i + 1] - starts_[i] - 1};
  }

  // Where the row starts.
  [[nodiscard]] std::uint64_t line() const { return line_; }
  [[nodiscard]] const LineReader& lines() const { return lines_; }

 private:
  bool next_line();
  void split_plain();
  void split_quoted();
  std::string_view take_quoted(std::string_view rest);

  LineReader lines_;
  char delimiter_;
  std::uint64_t line_ = 0;
  std::string_view text_;              // The cells, with one byte between each two.
  std::vector<std::uint32_t> starts_;  // Of each cell, and of the one that would follow.
  std::size_t size_ = 0;               // 0 until the row is split.
  std::string unquoted_;
};

}  // namespace fedbandit
