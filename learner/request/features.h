#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// Named values: a context, or what is known of one action. Nested objects are flattened to dotted
// names, booleans are 0 and 1, and a name may have several categories.
//
// The columns are the wire format, so a request is read and journalled with a few copies, and
// requests of one shape share `number_names` and `widths`, by which an expert can cache a layout.
struct Features {
  std::string number_names;           // Each ends in '\0'.
  std::vector<std::uint32_t> widths;  // How many numbers each name has: 1, or an array's length.
  std::vector<double> numbers;        // Finite, or NaN where the value is missing.
  std::string categories;             // Name, '\0', value, '\0', and so on.

  // These throw Error if a name or a value contains '\0'.
  void add_number(std::string_view name, double value) { add_numbers(name, {&value, 1}); }
  void add_numbers(std::string_view name, std::span<const double> values);
  void add_category(std::string_view name, std::string_view value);

  // Keeps the capacity, so that a reused request allocates nothing.
  void clear();
  [[nodiscard]] bool empty() const { return numbers.empty() && categories.empty(); }

  // Empty if there is no such name.
  [[nodiscard]] std::span<const double> find_numbers(std::string_view name) const;
  [[nodiscard]] std::optional<std::string_view> find_category(std::string_view name) const;

  // Throws Error unless the columns agree with each other and no number is infinite.
  void check() const;

  // Calls visit(name, numbers) for each name.
  template <class Visit>
  void for_each_number(Visit&& visit) const {
    const char* cursor = number_names.data();
    const double* first = numbers.data();
    for (const std::uint32_t width : widths) {
      visit(take_text(cursor), std::span(first, width));
      first += width;
    }
  }

  // Calls visit(name, value) for each category.
  template <class Visit>
  void for_each_category(Visit&& visit) const {
    const char* cursor = categories.data();
    while (cursor != categories.data() + categories.size()) {
      const std::string_view name = take_text(cursor);
      visit(name, take_text(cursor));
    }
  }

 private:
  static std::string_view take_text(const char*& cursor) {
    const std::string_view text(cursor);
    cursor += text.size() + 1;
    return text;
  }
};

}  // namespace fedbandit
