#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

struct z_stream_s;

namespace fedbandit {

// The bytes of a file, or of standard input for "-", unpacked if they are gzipped. It does not use
// gzread(), which waits for a pipe to fill its buffer.
class InputFile {
 public:
  // Throws Error if the file cannot be opened.
  explicit InputFile(const std::string& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Waits for at least one byte, and returns 0 at the end. Throws Error if the file is damaged.
  std::size_t read(std::span<char> out);
  // Whether there is something to read, or the end, within `patience`.
  [[nodiscard]] bool ready(std::chrono::milliseconds patience) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  // Empty for a pipe, which cannot be read twice either.
  [[nodiscard]] std::optional<double> progress() const;

 private:
  std::size_t read_stored(std::span<char> out);
  std::size_t read_packed(std::span<char> out);
  void start_unpacking(std::span<const char> first_bytes);

  std::string name_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened_{nullptr, &std::fclose};
  int descriptor_ = 0;
  std::uint64_t size_ = 0;
  std::uint64_t position_ = 0;
  std::unique_ptr<z_stream_s> gzip_;
  std::vector<char> packed_;
  bool inside_member_ = false;
};

}  // namespace fedbandit
