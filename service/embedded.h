#pragma once

#include <optional>
#include <string_view>

namespace fedbandit {

// A text file that was built into the program. cmake/embedded.cmake lists them.
std::optional<std::string_view> embedded_file(std::string_view name);

}  // namespace fedbandit
