#include "cli/events/number_style.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>
#include <span>
#include <string>

#include "cli/events/csv_rows.h"
#include "common/base/error.h"

namespace fedbandit {
namespace {

using namespace std::string_view_literals;

constexpr std::array kMissing{"NA"sv,   "N/A"sv, "#N/A"sv, "<NA>"sv, "NaN"sv, "null"sv,
                              "None"sv, "\\N"sv, "?"sv,    "-"sv,    "–"sv,   "—"sv};
constexpr std::array kMinusSigns{"-"sv, "−"sv};
constexpr std::array kCurrencies{"$"sv, "€"sv, "£"sv, "¥"sv};
constexpr std::array kThousandsMarks{","sv, "."sv, " "sv, "'"sv, "’"sv, "\u00a0"sv, "\u202f"sv};

bool is_word(std::string_view cell, std::string_view word) {
  return cell.size() == word.size() &&
         absl::EqualsIgnoreCase({cell.data(), cell.size()}, {word.data(), word.size()});
}

std::optional<double> read_word(std::string_view cell) {
  if (is_missing(cell)) return std::numeric_limits<double>::quiet_NaN();
  if (is_word(cell, "true")) return 1;
  if (is_word(cell, "false")) return 0;
  return std::nullopt;
}

bool read_plain(std::string_view text, char mark, double& value) {
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto result = fast_float::from_chars_advanced(text.begin(), text.end(), value, options);
  // A number that is out of range is still a number, and reads as infinity or 0.
  return result.ec != std::errc::invalid_argument && result.ptr == text.end();
}

// Removes the first of `choices` that the text starts with, and returns it.
std::string_view take(std::string_view& text, std::span<const std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (!text.starts_with(choice)) continue;
    text.remove_prefix(choice.size());
    return choice;
  }
  return {};
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits(text.begin(), std::ranges::find_if_not(text, absl::ascii_isdigit));
  text.remove_prefix(digits.size());
  return digits;
}

// Removes a sign, a currency, a percent sign and an accountant's brackets. Returns what they
// divide the number by.
double take_dress(std::string_view& text) {
  double divisor = 1;
  if (text.starts_with('(') && text.ends_with(')')) {
    text = text.substr(1, text.size() - 2);
    divisor = -1;
  } else if (text.starts_with('+')) {
    text.remove_prefix(1);
  } else if (text.ends_with('-')) {
    text.remove_suffix(1);
    divisor = -1;
  } else if (!take(text, kMinusSigns).empty()) {
    divisor = -1;
  }
  if (!take(text, kCurrencies).empty() && !take(text, kMinusSigns).empty()) divisor = -1;
  for (const std::string_view currency : kCurrencies) {
    if (text.ends_with(currency)) text.remove_suffix(currency.size());
  }
  if (text.ends_with('%')) {
    text.remove_suffix(1);
    divisor *= 100;
  }
  text = trimmed(text);
  return divisor;
}

struct Spelling {
  double value = 0;
  char decimal_mark = 0;   // The one that the spelling implies, if any.
  char doubtful_mark = 0;  // Of 1.234 or 1,234, where `value` takes it to mark thousands.
};

std::optional<Spelling> read_spelling(std::string_view text) {
  const double divisor = take_dress(text);
  std::string plain(take_digits(text));
  const bool may_group = !plain.empty() && plain.size() <= 3 && plain.front() != '0';
  std::string_view thousands_mark;
  int groups = 0;
  for (std::string_view rest = text; may_group; text = rest, ++groups) {
    const std::string_view mark = take(rest, kThousandsMarks);
    const std::string_view group = take_digits(rest);
    const bool exponent = rest.starts_with('e') || rest.starts_with('E');
    if (group.size() != 3 || exponent || (groups > 0 && mark != thousands_mark)) break;
    thousands_mark = mark;
    plain += group;
  }

  Spelling spelling;
  if (text.starts_with('.') || text.starts_with(',')) {
    if (thousands_mark == text.substr(0, 1)) return std::nullopt;
    spelling.decimal_mark = text.front();
  } else if (thousands_mark == "." || thousands_mark == ",") {
    if (groups == 1) spelling.doubtful_mark = thousands_mark.front();
    // Several points could as well be an address or a version.
    if (groups > 1 && thousands_mark == ",") spelling.decimal_mark = '.';
  } else if (plain.empty()) {
    return std::nullopt;
  }
  const char mark = spelling.decimal_mark == ',' ? ',' : '.';
  if (!read_plain(plain.append(text), mark, spelling.value)) return std::nullopt;
  spelling.value /= divisor;
  return spelling;
}

}  // namespace

bool is_missing(std::string_view cell) {
  return cell.empty() ||
         std::ranges::any_of(kMissing, [&](std::string_view word) { return is_word(cell, word); });
}

bool NumberStyle::observe(std::string_view cell) {
  const std::optional<Spelling> spelling = read_spelling(cell);
  if (!spelling) return read_word(cell).has_value();
  seen_point_ = seen_point_ || spelling->decimal_mark == '.';
  seen_comma_ = seen_comma_ || spelling->decimal_mark == ',';
  return true;
}

void NumberStyle::declare(char mark) {
  usual_mark_ = mark;
  seen_point_ = mark == '.';
  seen_comma_ = mark == ',';
}

std::optional<double> NumberStyle::read(std::string_view cell) const {
  if (double value = 0; read_decimal(cell, value)) return value;
  if (const std::optional<double> word = read_word(cell)) return word;
  const std::optional<Spelling> spelling = read_spelling(cell);
  if (double value = 0; spelling ? std::isinf(spelling->value) : read_plain(cell, '.', value)) {
    throw Error(quote(cell) + " is not finite; write a finite number, or leave the cell empty");
  }
  if (!spelling) return std::nullopt;
  const char mark = spelling->doubtful_mark;
  if (mark == 0 || meaning_of(mark) == Meaning::thousands) return spelling->value;
  if (meaning_of(mark) == Meaning::decimal) return spelling->value / 1000;
  throw Error(
      std::format("{} is ambiguous, as its \"{}\" may mark decimals or thousands; pass "
                  "--decimal point or --decimal comma",
                  quote(cell), mark));
}

bool NumberStyle::read_decimal(std::string_view cell, double& value) const {
  const char mark = meaning_of('.') == Meaning::decimal ? '.' : ',';
  return meaning_of(mark) == Meaning::decimal && read_plain(cell, mark, value) &&
         std::isfinite(value);
}

NumberStyle::Meaning NumberStyle::meaning_of(char mark) const {
  const bool seen = mark == '.' ? seen_point_ : seen_comma_;
  const bool seen_other = mark == '.' ? seen_comma_ : seen_point_;
  if (mark == usual_mark_) return seen || !seen_other ? Meaning::decimal : Meaning::unknown;
  if (seen == seen_other) return Meaning::unknown;
  return seen ? Meaning::decimal : Meaning::thousands;
}

}  // namespace fedbandit
