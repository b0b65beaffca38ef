#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace fedbandit {

// Bytes that survive the death of the process, and not a power cut.
class SpoolFile {
 public:
  virtual ~SpoolFile() = default;

  [[nodiscard]] virtual std::size_t capacity() const = 0;
  // Up to the last byte that was ever written.
  [[nodiscard]] virtual std::string read() const = 0;
  // Writes `head` and then `body`. Returns false if it could not write them all.
  virtual bool write(std::size_t offset, std::string_view head, std::string_view body) = 0;
};

// Creates the file if need be. Throws Error.
std::unique_ptr<SpoolFile> open_spool_file(const std::filesystem::path& path);

}  // namespace fedbandit
