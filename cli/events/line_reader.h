#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "cli/events/input_file.h"
#include "common/base/error.h"

namespace fedbandit {

// The lines of a text file, without their endings (LF, CRLF or CR) and byte-order marks.
class LineReader {
 public:
  // This many bytes after a line may be read, so that a parser can load a word at a time.
  static constexpr std::size_t kPadding = 16;

  // Waits for the first line that is not blank. Throws Error.
  LineReader(const std::string& path, std::size_t longest_line);

  // Valid until the next call. Empty at the end. Throws Error.
  std::optional<std::string_view> next();

  // A reader of the lines that come next, as many as a sample needs or a pipe soon gives. Only
  // a sample is fit to be copied.
  [[nodiscard]] LineReader sample();
  // What is buffered and not yet read.
  [[nodiscard]] std::string_view unread() const { return {buffer_.data() + begin_, end_ - begin_}; }

  [[nodiscard]] bool may_wait() const;
  [[nodiscard]] std::optional<double> progress() const { return file_->progress(); }
  [[nodiscard]] std::size_t longest_line() const { return longest_line_; }
  // Of the line last read, from 1.
  [[nodiscard]] std::uint64_t number() const { return number_; }
  // "<file>, line <line>: <message>"
  [[nodiscard]] Error error_at(std::uint64_t line, std::string_view message) const;

 private:
  void read_more();

  std::shared_ptr<InputFile> file_;  // A sample shares it, and never reads it.
  std::size_t longest_line_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool exhausted_ = false;
  char ending_ = '\n';
  std::uint64_t number_ = 0;
};

}  // namespace fedbandit
