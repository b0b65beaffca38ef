#include "cli/events/csv_table.h"

#include <algorithm>
#include <format>
#include <limits>

#include "cli/terminal/progress_bar.h"

namespace fedbandit {
namespace {

// Reads the lines of the title, and then the header.
CsvRows rows_below(const CsvHeader& header, LineReader lines) {
  while (lines.number() + 1 < header.line) lines.next();
  CsvRows rows(std::move(lines), header.delimiter);
  rows.next();
  return rows;
}

bool next_in_sample(CsvRows& sample) {
  try {
    return sample.next();
  } catch (const Error&) {
    return false;  // The sample ends inside a cell, or else the row is refused in its turn.
  }
}

}  // namespace

CsvTable::CsvTable(LineReader lines, std::string_view known_column, std::string_view decimal)
    : header_(find_header(lines, known_column)),
      rows_(rows_below(header_, std::move(lines))),
      style_(header_.delimiter == ';' ? ',' : '.') {
  name_columns();
  study(rows_.sample());
  if (!decimal.empty()) style_.declare(decimal == "comma" ? ',' : '.');
  lay_out();
}

std::size_t CsvTable::claim_column(std::string_view name) {
  const std::optional<std::size_t> column = header_.find(name);
  if (!column) throw lines().error_at(header_.line, missing_column_message(header_, name));
  std::erase(number_columns_, *column);
  std::erase(category_columns_, *column);
  lay_out();
  return *column;
}

bool CsvTable::next_row() {
  while (rows_.next()) {
    if (rows_.size() != header_.names.size()) check_width();
    if (!repeats_header()) return true;
  }
  return false;
}

std::optional<std::string_view> CsvTable::next_text(std::size_t column) {
  while (const auto cell = rows_.next_cell(column, header_.names.size())) {
    if (*cell != header_.names[column]) return cell;
    rows_.split();
    check_width();
    if (!repeats_header()) return cell;
  }
  return std::nullopt;
}

std::optional<double> CsvTable::number(std::size_t column) const {
  try {
    return style_.read(text(column));
  } catch (const Error& error) {
    throw error_in(column, error.what());
  }
}

void CsvTable::read_features(Features& features) {
  features = layout_;
  double* value = features.numbers.data();
  for (const std::size_t column : number_columns_) {
    if (!style_.read_quickly(rows_[column], *value)) {
      *value = read_unusual_number(column, features);
    }
    ++value;
  }
  for (const std::size_t column : category_columns_) add_category(column, features);
}

Error CsvTable::error_in(std::size_t column, std::string_view message) const {
  return lines().error_at(line(), std::format("column {}: {}", quote(names_[column]), message));
}

void CsvTable::name_columns() {
  for (const std::string& name : header_.names) {
    names_.push_back(name.empty() ? std::format("column {}", names_.size() + 1) : name);
  }
  std::vector<std::string_view> names(names_.begin(), names_.end());
  std::ranges::sort(names);
  if (const auto repeat = std::ranges::adjacent_find(names); repeat != names.end()) {
    throw lines().error_at(header_.line,
                           "two columns are named " + quote(*repeat) + "; rename one of them");
  }
}

// A column holds categories if more of its first values are text than numbers.
void CsvTable::study(CsvRows sample) {
  const std::size_t width = header_.names.size();
  std::vector<std::size_t> numbers(width);
  std::vector<std::size_t> texts(width);
  while (next_in_sample(sample)) {
    for (std::size_t i = 0; i < std::min(width, sample.size()); ++i) {
      const std::string_view cell = trimmed(sample[i]);
      if (!is_missing(cell)) ++(style_.observe(cell) ? numbers : texts)[i];
    }
  }
  bool past_margin = false;
  for (std::size_t i = 0; i < width; ++i) {
    warns_of_text_.push_back(numbers[i] > 0);
    // Columns with no name on the left are a margin, or the row numbers that pandas and R write.
    past_margin = past_margin || !header_.names[i].empty();
    if (!past_margin) continue;
    (texts[i] > numbers[i] ? category_columns_ : number_columns_).push_back(i);
  }
}

void CsvTable::lay_out() {
  layout_.clear();
  for (const std::size_t column : number_columns_) layout_.add_number(names_[column], 0);
}

// Empty cells past the header's last are harmless.
void CsvTable::check_width() const {
  const std::size_t width = header_.names.size();
  std::size_t cells = rows_.size();
  while (cells > width && text(cells - 1).empty()) --cells;
  if (cells == width) return;
  throw lines().error_at(
      line(),
      std::format("the row that ends in {} has {} cells, but the header on line {} has {}; {}",
                  quote(text(cells - 1)), cells, header_.line, width,
                  cells > width ? "name every column, and quote cells that hold the delimiter"
                                : "add the missing cells, or remove the row"));
}

// Files that were joined have a header each.
bool CsvTable::repeats_header() const {
  for (std::size_t i = 0; i < header_.names.size(); ++i) {
    if (text(i) != header_.names[i]) return false;
  }
  return true;
}

// Text among numbers, such as "5+", is kept as a category.
double CsvTable::read_unusual_number(std::size_t column, Features& features) {
  if (const std::optional<double> value = number(column)) return *value;
  add_category(column, features);
  if (warns_of_text_[column]) {
    warns_of_text_[column] = false;
    const std::string message = quote(text(column)) +
                                " is not a number, so it and any like it count as categories; "
                                "correct it if a number was meant";
    warn(error_in(column, message).what());
  }
  return std::numeric_limits<double>::quiet_NaN();
}

void CsvTable::add_category(std::size_t column, Features& features) const {
  const std::string_view cell = text(column);
  if (is_missing(cell)) return;
  try {
    features.add_category(names_[column], cell);
  } catch (const Error& error) {
    throw error_in(column, error.what());
  }
}

}  // namespace fedbandit
