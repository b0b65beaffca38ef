#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace fedbandit {

// "-" is standard input or output. Both throw Error, naming the file.

// `cure` is the advice for a file over `most` bytes. The cap also ends a read from a pipe or a
// device that has no end.
std::string read_file(const std::filesystem::path& path, std::size_t most, std::string_view cure);
// Only its owner can read the file, whatever the umask.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace fedbandit
