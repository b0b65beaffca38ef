#include "cli/events/line_reader.h"

#include <algorithm>
#include <cstring>
#include <format>
#include <utility>

#include "common/base/time.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kReadBytes = std::size_t{64} << 10;
constexpr std::size_t kSampleBytes = std::size_t{128} << 10;
constexpr auto kSamplePatience = 200ms;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// Whether there is a whole line that is not blank.
bool holds_line(std::string_view text, std::string_view endings) {
  return text.find_first_of(endings, text.find_first_not_of(" \t\r\n")) != std::string_view::npos;
}

}  // namespace

LineReader::LineReader(const std::string& path, std::size_t longest_line)
    : file_(std::make_shared<InputFile>(path)), longest_line_(longest_line) {
  while (!exhausted_ && !holds_line(unread(), "\r\n")) read_more();
  // Only the next byte tells CR from CRLF.
  if (!exhausted_ && unread().find('\r') == unread().size() - 1) read_more();
  const std::string_view start = unread();
  if (start.find('\r') < start.size() && !start.contains('\n')) ending_ = '\r';
  if (start.substr(0, start.find(ending_)).contains('\0')) {
    throw error_at(1, "this is not UTF-8 text; save the file as CSV or JSON Lines, in UTF-8");
  }
}

std::optional<std::string_view> LineReader::next() {
  std::size_t length = unread().find(ending_);
  while (length == std::string_view::npos && !exhausted_) {
    const std::size_t searched = unread().size();
    read_more();
    length = unread().find(ending_, searched);
  }
  if (begin_ == end_) return std::nullopt;

  std::string_view line = unread().substr(0, length);
  begin_ = std::min(begin_ + line.size() + 1, end_);
  ++number_;
  while (line.ends_with('\r')) line.remove_suffix(1);
  // Files that were joined have a mark at the start of each.
  while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return line;
}

LineReader LineReader::sample() {
  const Duration deadline = Now::read().steady + kSamplePatience;
  while (!exhausted_ && unread().size() < kSampleBytes &&
         file_->ready(std::max(deadline - Now::read().steady, 0ms))) {
    read_more();
  }
  LineReader copy(*this);
  if (!exhausted_) {
    // The same lines however the bytes arrived, so that a file is read alike when it is gzipped.
    std::size_t last = unread().rfind(ending_, kSampleBytes - 1);
    if (last == std::string_view::npos) last = unread().find(ending_);
    copy.end_ = begin_ + last + 1;
    copy.exhausted_ = true;
  }
  return copy;
}

bool LineReader::may_wait() const {
  return !exhausted_ && !progress() && !holds_line(unread(), {&ending_, 1});
}

Error LineReader::error_at(std::uint64_t line, std::string_view message) const {
  return Error(std::format("{}, line {}: {}", file_->name(), line, message));
}

void LineReader::read_more() {
  if (unread().size() > std::max(longest_line_, kSampleBytes)) {
    throw error_at(number_ + 1, std::format("the line is longer than {} bytes: put one event on "
                                            "each line, or raise limits.request_bytes",
                                            longest_line_));
  }
  if (begin_ > 0) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
  }
  buffer_.resize(std::max(buffer_.size(), end_ + kReadBytes + kPadding));
  const std::size_t count = file_->read({buffer_.data() + end_, kReadBytes});
  end_ += count;
  exhausted_ = count == 0;
}

}  // namespace fedbandit
