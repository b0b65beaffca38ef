#pragma once

#include <algorithm>
#include <string>

#include "storage/spool_file.h"

namespace fedbandit {

struct MemorySpoolFile final : SpoolFile {
  [[nodiscard]] std::size_t capacity() const override { return size; }
  [[nodiscard]] std::string read() const override { return bytes; }

  bool write(std::size_t offset, std::string_view head, std::string_view body) override {
    // A full disk takes part of a write.
    const std::string taken =
        std::string(head).append(body.substr(0, body.size() / (full ? 2 : 1)));
    bytes.resize(std::max(bytes.size(), offset + taken.size()));
    bytes.replace(offset, taken.size(), taken);
    return !full;
  }

  std::size_t size = 16'384;
  bool full = false;
  std::string bytes;
};

}  // namespace fedbandit
