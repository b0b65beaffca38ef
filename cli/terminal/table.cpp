#include "cli/terminal/table.h"

#include <algorithm>
#include <format>

namespace fedbandit {
namespace {

// Padding is measured in terminal columns, so std::format can say how many a text takes up.
std::size_t display_width(std::string_view text) {
  const std::size_t room = 2 * text.size() + 1;
  const std::size_t padding = std::formatted_size("{:{}}", text, room) - text.size();
  return room - padding;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  if (std::ranges::all_of(text, plain)) return std::string(text);
  const std::string quoted = std::format("{:?}", text);
  return quoted.substr(1, quoted.size() - 2);
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
  std::vector<std::string> titles;
  titles.reserve(columns_.size());
  for (const Column& column : columns_) titles.push_back(column.title);
  if (!std::ranges::all_of(titles, &std::string::empty)) add_row(std::move(titles));
}

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::size_t i = 0; i < cells.size(); ++i) {
    cells[i] = printable(cells[i]);
    widths_[i] = std::max(widths_[i], display_width(cells[i]));
  }
  rows_.push_back(std::move(cells));
}

std::string Table::render() const {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - display_width(row[i]), ' ');
      line += columns_[i].align == Align::left ? row[i] + padding : padding + row[i];
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace fedbandit
