#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cli/events/line_reader.h"

namespace fedbandit {

struct CsvHeader {
  char delimiter = ',';
  std::uint64_t line = 0;
  std::vector<std::string> names;  // Trimmed. Only the last is sure not to be empty.

  // The column with this name, or else with this name in another letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const;
};

// Looks ahead for the header and its delimiter: a comma, a semicolon, a tab or a bar. Whatever lies
// above the first row that names `known_column` is a title. If that is empty, a title is a row with
// only one cell filled above a row with several. Throws Error if there is no such row.
CsvHeader find_header(LineReader& lines, std::string_view known_column);

// Lists the header's names, to say that `name` is not among them.
std::string missing_column_message(const CsvHeader& header, std::string_view name);

}  // namespace fedbandit
