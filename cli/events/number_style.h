#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace fedbandit {

// Whether a trimmed cell is empty, NA or the like.
bool is_missing(std::string_view cell);

// How one file writes numbers. Most spellings have one meaning, such as 1.5, 1,5, 1.234,5, $12 and
// 7%. What 1.234 and 1,234 mean depends on the file's decimal mark.
class NumberStyle {
 public:
  // `usual_mark` is the one that goes with the file's delimiter.
  explicit NumberStyle(char usual_mark) : usual_mark_(usual_mark) {}

  // Takes note of the mark that a trimmed cell shows, if any, and returns whether it is a number.
  bool observe(std::string_view cell);
  // The user's word, which overrides what was observed.
  void declare(char mark);

  // NaN if the trimmed cell is missing, 0 or 1 for a boolean, and empty for text. Throws Error if
  // the number is ambiguous or infinite.
  [[nodiscard]] std::optional<double> read(std::string_view cell) const;

  // The same for a plain number, much faster. Returns false for any other cell. Eight bytes after
  // the cell must be readable.
  bool read_quickly(std::string_view cell, double& value) const {
    return read_short_integer(cell, value) || read_decimal(cell, value);
  }

 private:
  enum class Meaning : std::uint8_t { decimal, thousands, unknown };

  // Up to eight digits and a sign, with no branch on their length.
  static bool read_short_integer(std::string_view cell, double& value) {
    static_assert(std::endian::native == std::endian::little);
    const char* first = cell.data();
    const bool negative = *first == '-';
    const std::size_t digits = cell.size() - static_cast<std::size_t>(negative);
    if (digits - 1 >= 8) return false;
    std::uint64_t word = 0;
    std::memcpy(&word, first + static_cast<std::size_t>(negative), sizeof word);
    word = (word ^ 0x3030303030303030) << (64 - 8 * digits);
    if ((((word + 0x7676767676767676) | word) & 0x8080808080808080) != 0) return false;
    // Joins neighbouring digits, then pairs, then fours.
    word = (word * (10 * 0x100 + 1) >> 8) & 0x00ff00ff00ff00ff;
    word = (word * (100 * 0x10000 + 1) >> 16) & 0x0000ffff0000ffff;
    const auto size = static_cast<std::int64_t>(word * (10000 * 0x100000000 + 1) >> 32);
    value = static_cast<double>(negative ? -size : size);
    return true;
  }

  bool read_decimal(std::string_view cell, double& value) const;
  // Of the mark in 1.234 or 1,234.
  [[nodiscard]] Meaning meaning_of(char mark) const;

  char usual_mark_;
  bool seen_point_ = false;
  bool seen_comma_ = false;
};

}  // namespace fedbandit
