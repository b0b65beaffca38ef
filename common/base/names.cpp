#include "common/base/names.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <format>

#include "common/base/error.h"

namespace fedbandit {

bool is_plain_name(std::string_view name) {
  const auto fits = [](char c) {
    return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.';
  };
  return !name.empty() && name.size() <= 80 && absl::ascii_isalnum(name[0]) &&
         std::ranges::all_of(name, fits);
}

void check_plain_name(std::string_view name, std::string_view field) {
  if (is_plain_name(name)) return;
  throw Error(std::format("{}: {} is not a usable name; {}", field, quote(name), kPlainNameRule));
}

}  // namespace fedbandit
