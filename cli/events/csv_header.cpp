#include "cli/events/csv_header.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <format>

#include "cli/events/csv_rows.h"

namespace fedbandit {
namespace {

constexpr std::string_view kDelimiters = ",;\t|";
constexpr int kRowsSearched = 30;
constexpr std::size_t kNamesListed = 40;

// The first rows as each delimiter splits them, in the order of their lines and then widest first.
std::vector<CsvHeader> candidates(const LineReader& sample) {
  std::vector<CsvHeader> found;
  for (const char delimiter : kDelimiters) {
    CsvRows rows(sample, delimiter);
    for (int tried = 0; tried < kRowsSearched; ++tried) {
      try {
        if (!rows.next()) break;
      } catch (const Error&) {
        continue;  // A title, or the wrong delimiter.
      }
      CsvHeader& header = found.emplace_back(CsvHeader{delimiter, rows.line()});
      for (std::size_t i = 0; i < rows.size(); ++i) header.names.emplace_back(trimmed(rows[i]));
      while (header.names.back().empty()) header.names.pop_back();
    }
  }
  std::ranges::stable_sort(found, [](const CsvHeader& a, const CsvHeader& b) {
    return a.line != b.line ? a.line < b.line : a.names.size() > b.names.size();
  });
  return found;
}

}  // namespace

std::optional<std::size_t> CsvHeader::find(std::string_view name) const {
  const std::string wanted(trimmed(name));
  auto found = std::ranges::find(names, wanted);
  if (found == names.end()) {
    found = std::ranges::find_if(
        names, [&](const std::string& other) { return absl::EqualsIgnoreCase(other, wanted); });
  }
  if (found == names.end()) return std::nullopt;
  return found - names.begin();
}

CsvHeader find_header(LineReader& lines, std::string_view known_column) {
  const std::vector<CsvHeader> rows = candidates(lines.sample());
  if (rows.empty()) {
    throw lines.error_at(1, "there is no header; start the file with a row of column names");
  }
  const auto wide = [](const CsvHeader& row) { return row.names.size() > 1; };
  const auto first_wide = std::ranges::find_if(rows, wide);
  const CsvHeader& likeliest = first_wide == rows.end() ? rows.front() : *first_wide;
  if (known_column.empty()) return likeliest;

  for (const bool must_be_wide : {true, false}) {
    for (const CsvHeader& row : rows) {
      if ((wide(row) || !must_be_wide) && row.find(known_column)) return row;
    }
  }
  throw lines.error_at(likeliest.line, missing_column_message(likeliest, known_column));
}

std::string missing_column_message(const CsvHeader& header, std::string_view name) {
  std::string message = std::format("no column is named {}; choose one of ", quote(name));
  for (std::size_t i = 0; i < std::min(header.names.size(), kNamesListed); ++i) {
    message += (i == 0 ? "" : ", ") + quote(header.names[i]);
  }
  if (header.names.size() > kNamesListed) message += ", ..., " + quote(header.names.back());
  return message;
}

}  // namespace fedbandit
