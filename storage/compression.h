#pragma once

#include <string>
#include <string_view>

namespace fedbandit {

// LZ4, after the original length. Both overwrite `room`, and return a view of it.

std::string_view compress(std::string_view bytes, std::string& room);
// Throws Error if the bytes did not come from compress().
std::string_view decompress(std::string_view compressed, std::string& room);

}  // namespace fedbandit
