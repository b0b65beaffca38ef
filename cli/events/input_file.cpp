#include "cli/events/input_file.h"

#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <format>

#include "cli/terminal/table.h"
#include "common/base/error.h"

namespace fedbandit {
namespace {

constexpr char kGzipFirstByte = 0x1f;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr std::size_t kPackedBytes = std::size_t{64} << 10;

}  // namespace

InputFile::InputFile(const std::string& path)
    : name_(path == "-" ? "standard input" : printable(path)) {
  if (path == "-") return;
  opened_.reset(std::fopen(path.c_str(), "rbe"));
  if (!opened_) throw Error(std::format("cannot open {}: {}", name_, std::strerror(errno)));
  descriptor_ = fileno(opened_.get());
  struct stat status{};
  if (fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
}

InputFile::~InputFile() {
  if (gzip_) inflateEnd(gzip_.get());
}

std::size_t InputFile::read(std::span<char> out) {
  if (gzip_) return read_packed(out);
  const bool first = position_ == 0;
  const std::size_t count = read_stored(out);
  if (!first || count == 0 || out.front() != kGzipFirstByte) return count;
  start_unpacking(out.first(count));
  return read_packed(out);
}

bool InputFile::ready(std::chrono::milliseconds patience) const {
  if (size_ > 0 || (gzip_ && gzip_->avail_in > 0)) return true;
  pollfd watched{.fd = descriptor_, .events = POLLIN};
  return poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

std::optional<double> InputFile::progress() const {
  if (size_ == 0) return std::nullopt;
  return static_cast<double>(position_ - (gzip_ ? gzip_->avail_in : 0)) /
         static_cast<double>(size_);
}

std::size_t InputFile::read_stored(std::span<char> out) {
  const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, out.data(), out.size()));
  if (count < 0) throw Error(std::format("cannot read {}: {}", name_, std::strerror(errno)));
  position_ += count;
  return count;
}

void InputFile::start_unpacking(std::span<const char> first_bytes) {
  packed_.assign(first_bytes.begin(), first_bytes.end());
  packed_.resize(std::max(packed_.size(), kPackedBytes));
  gzip_ = std::make_unique<z_stream>();
  if (inflateInit2(gzip_.get(), kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  gzip_->next_in = reinterpret_cast<Bytef*>(packed_.data());
  gzip_->avail_in = first_bytes.size();
}

std::size_t InputFile::read_packed(std::span<char> out) {
  z_stream& gzip = *gzip_;
  gzip.next_out = reinterpret_cast<Bytef*>(out.data());
  gzip.avail_out = out.size();
  while (true) {
    inside_member_ = inside_member_ || gzip.avail_in > 0;
    const int status = inflate(&gzip, Z_NO_FLUSH);
    if (status == Z_STREAM_END) {
      // Another member may follow, as in `cat a.gz b.gz`.
      inflateReset(&gzip);
      inside_member_ = false;
    } else if (status != Z_OK && status != Z_BUF_ERROR) {
      throw Error(std::format("{}: the gzip data is damaged ({}); copy or compress it again", name_,
                              gzip.msg != nullptr ? gzip.msg : zError(status)));
    }
    if (gzip.avail_out < out.size()) return out.size() - gzip.avail_out;
    if (gzip.avail_in > 0) continue;

    gzip.next_in = reinterpret_cast<Bytef*>(packed_.data());
    gzip.avail_in = read_stored(packed_);
    if (gzip.avail_in > 0) continue;
    if (!inside_member_) return 0;
    throw Error(name_ + ": the gzip data is truncated; copy or compress it again");
  }
}

}  // namespace fedbandit
