#include "storage/spool_file.h"

#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <format>
#include <utility>

#include "common/base/error.h"
#include "common/base/files.h"

namespace fedbandit {
namespace {

// It is written to, not mapped: on a full disk a write fails, where a mapping ends the process.
class KernelSpoolFile final : public SpoolFile {
 public:
  explicit KernelSpoolFile(std::filesystem::path path)
      : path_(std::move(path)),
        descriptor_(::open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
    if (descriptor_ >= 0) return;
    throw Error(Code::unavailable,
                std::format("cannot open {}: {}", quote(path_.string()), std::strerror(errno)));
  }
  KernelSpoolFile(const KernelSpoolFile&) = delete;
  KernelSpoolFile& operator=(const KernelSpoolFile&) = delete;
  ~KernelSpoolFile() override { ::close(descriptor_); }

  // Part of the stored format. Half of it holds a tenth of a second's records at full load.
  [[nodiscard]] std::size_t capacity() const override { return std::size_t{16} << 20; }

  [[nodiscard]] std::string read() const override {
    return read_file(path_, capacity(), "it is not a node's spool, so move it away");
  }

  bool write(std::size_t offset, std::string_view head, std::string_view body) override {
    const std::array parts{iovec{const_cast<char*>(head.data()), head.size()},
                           iovec{const_cast<char*>(body.data()), body.size()}};
    return std::cmp_equal(
        ::pwritev(descriptor_, parts.data(), parts.size(), static_cast<off_t>(offset)),
        head.size() + body.size());
  }

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace

std::unique_ptr<SpoolFile> open_spool_file(const std::filesystem::path& path) {
  return std::make_unique<KernelSpoolFile>(path);
}

}  // namespace fedbandit
