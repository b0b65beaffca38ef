#include "learner/request/features.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/error.h"

namespace fedbandit {
namespace {

void append_text(std::string& column, std::string_view text) {
  if (text.contains('\0')) {
    throw Error("the feature text " + quote(text) + " contains a NUL character: remove it");
  }
  column.append(text).push_back('\0');
}

// How many texts a column holds. Throws if the last one is not closed.
std::size_t count_texts(const std::string& column) {
  if (!column.empty() && column.back() != '\0') {
    throw Error("features: end each name and each category with a NUL byte");
  }
  return static_cast<std::size_t>(std::count(column.begin(), column.end(), '\0'));
}

}  // namespace

void Features::add_numbers(std::string_view name, std::span<const double> values) {
  append_text(number_names, name);
  widths.push_back(static_cast<std::uint32_t>(values.size()));
  numbers.append_range(values);
}

void Features::add_category(std::string_view name, std::string_view value) {
  append_text(categories, name);
  append_text(categories, value);
}

void Features::clear() {
  number_names.clear();
  widths.clear();
  numbers.clear();
  categories.clear();
}

std::span<const double> Features::find_numbers(std::string_view name) const {
  std::span<const double> found;
  for_each_number([&](std::string_view candidate, std::span<const double> values) {
    if (candidate == name) found = values;
  });
  return found;
}

std::optional<std::string_view> Features::find_category(std::string_view name) const {
  std::optional<std::string_view> found;
  for_each_category([&](std::string_view candidate, std::string_view value) {
    if (candidate == name) found = value;
  });
  return found;
}

void Features::check() const {
  if (count_texts(number_names) != widths.size() ||
      std::accumulate(widths.begin(), widths.end(), std::size_t{0}) != numbers.size()) {
    throw Error("features: give one width for each name, and as many numbers as the widths sum to");
  }
  if (count_texts(categories) % 2 != 0) {
    throw Error("features: give categories as pairs of a name and a value");
  }
  if (std::ranges::any_of(numbers, [](double x) { return std::isinf(x); })) {
    throw Error("features: a number is infinite; send a finite one, or NaN for a missing value");
  }
}

}  // namespace fedbandit
