#include "cli/events/csv_rows.h"

#include <algorithm>

namespace fedbandit {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

std::string_view after_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  return text;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  while (!text.empty()) {
    if (is_space(text.front())) {
      text.remove_prefix(1);
    } else if (is_space(text.back())) {
      text.remove_suffix(1);
    } else if (text.starts_with(kNoBreakSpace)) {
      text.remove_prefix(kNoBreakSpace.size());
    } else if (text.ends_with(kNoBreakSpace)) {
      text.remove_suffix(kNoBreakSpace.size());
    } else {
      break;
    }
  }
  return text;
}

bool CsvRows::next() {
  while (next_line()) {
    if (split()) return true;
  }
  return false;
}

std::optional<std::string_view> CsvRows::next_cell(std::size_t column, std::size_t width) {
  while (next_line()) {
    if (text_.find('"') == kNowhere) {
      std::size_t start = 0;
      if (column + 1 == width) {
        start = text_.rfind(delimiter_) + 1;
      } else {
        for (std::size_t passed = 0; passed < column && start < text_.size(); ++start) {
          passed += static_cast<std::size_t>(text_[start] == delimiter_);
        }
      }
      const std::string_view rest = text_.substr(start);
      const std::string_view cell = trimmed(rest.substr(0, rest.find(delimiter_)));
      if (!cell.empty()) return cell;
    }
    if (split()) return column < size_ ? trimmed((*this)[column]) : "";
  }
  return std::nullopt;
}

bool CsvRows::next_line() {
  const std::optional<std::string_view> line = lines_.next();
  if (!line) return false;
  text_ = *line;
  line_ = lines_.number();
  size_ = 0;
  return true;
}

bool CsvRows::split() {
  if (size_ == 0) text_.find('"') == kNowhere ? split_plain() : split_quoted();
  for (std::size_t i = 0; i < size_; ++i) {
    if (!trimmed((*this)[i]).empty()) return true;
  }
  return false;
}

// The loop has no branch on the text, since the lengths of cells cannot be predicted.
void CsvRows::split_plain() {
  if (starts_.size() < text_.size() + 2) starts_.resize(text_.size() + 2);
  const char delimiter = delimiter_;
  std::uint32_t* next = starts_.data() + 1;
  std::uint32_t position = 0;
#pragma GCC unroll 8
  for (const char letter : text_) {
    *next = ++position;
    next += static_cast<std::size_t>(letter == delimiter);
  }
  *next = position + 1;
  size_ = next - starts_.data();
}

void CsvRows::split_quoted() {
  unquoted_.clear();
  starts_.assign(1, 0);
  std::string_view rest = text_;
  while (true) {
    rest = after_spaces(rest);
    if (rest.starts_with('"')) {
      rest = take_quoted(rest.substr(1));
    } else {
      const std::string_view cell(rest.begin(), std::ranges::find(rest, delimiter_));
      unquoted_ += cell;
      rest.remove_prefix(cell.size());
    }
    unquoted_ += delimiter_;
    starts_.push_back(unquoted_.size());
    if (rest.empty()) break;
    rest.remove_prefix(1);
  }
  size_ = starts_.size() - 1;
  unquoted_.append(LineReader::kPadding, '\0');
  text_ = unquoted_;
}

// Takes a cell from just after its opening quote, and returns the line from the next delimiter on.
std::string_view CsvRows::take_quoted(std::string_view rest) {
  while (true) {
    const std::size_t mark = rest.find('"');
    unquoted_ += rest.substr(0, mark);
    if (mark == kNowhere) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line || unquoted_.size() > lines_.longest_line()) {
        throw lines_.error_at(line_, "a cell's opening quote is never closed; close or remove it");
      }
      unquoted_ += '\n';
      rest = *line;
      continue;
    }
    rest.remove_prefix(mark + 1);
    if (!rest.starts_with('"')) break;
    unquoted_ += '"';
    rest.remove_prefix(1);
  }
  const std::string_view stray(rest.begin(), std::ranges::find(rest, delimiter_));
  if (!trimmed(stray).empty()) {
    throw lines_.error_at(line_, quote(stray) +
                                     " follows a cell's closing quote; close each quoted cell, and "
                                     "double any quote inside it");
  }
  return rest.substr(stray.size());
}

}  // namespace fedbandit
