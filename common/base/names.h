#pragma once

#include <string_view>

namespace fedbandit {

// Models, nodes and checkpoints have names that are safe as they stand in a URL, a file name, a
// metric's label and a log line.
constexpr std::string_view kPlainNameRule =
    "use up to 80 of a-z, A-Z, 0-9, '_', '-' and '.', starting with a letter or a digit";

bool is_plain_name(std::string_view name);
// Throws Error, naming the field.
void check_plain_name(std::string_view name, std::string_view field);

}  // namespace fedbandit
