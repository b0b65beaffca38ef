#pragma once

#include <cstddef>
#include <cstdint>
#include <format>
#include <print>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// Users' text with anything escaped that a terminal would act on or could not show.
std::string printable(std::string_view text);

// Aligned columns of plain text:
//   Table table({{"Expert"}, {"Weight", Table::Align::right}});
//   table.add_row({name, std::format("{:.3f}", weight)});
//   std::print("{}", table.render());
class Table {
 public:
  enum class Align : std::uint8_t { left, right };
  struct Column {
    std::string title;
    Align align = Align::left;
  };

  // There is no heading if every title is empty.
  explicit Table(std::vector<Column> columns);

  // One cell for each column. They are made printable.
  void add_row(std::vector<std::string> cells);
  // Each line ends in a newline.
  [[nodiscard]] std::string render() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::size_t> widths_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace fedbandit
