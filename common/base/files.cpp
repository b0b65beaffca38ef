#include "common/base/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <format>
#include <memory>

#include "common/base/error.h"

namespace fedbandit {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

File open(const std::filesystem::path& path, const char* mode, std::FILE* standard) {
  if (path == "-") return {standard, [](std::FILE*) { return 0; }};
  return {std::fopen(path.c_str(), mode), std::fclose};
}

// A file that exists keeps its mode when it is opened, so that is changed before it is emptied.
File create_private(const std::filesystem::path& path) {
  constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, kOwnerOnly);
  if (descriptor < 0) return {nullptr, std::fclose};
  File file{::fdopen(descriptor, "wb"), std::fclose};
  struct stat found{};
  if (::fstat(descriptor, &found) != 0) return {nullptr, std::fclose};
  if (!S_ISREG(found.st_mode)) return file;
  const bool is_private =
      (found.st_mode & (S_IRWXG | S_IRWXO)) == 0 || ::fchmod(descriptor, kOwnerOnly) == 0;
  if (!is_private || ::ftruncate(descriptor, 0) != 0) file.reset();
  return file;
}

Error failure(std::string_view verb, const std::filesystem::path& path) {
  const std::string reason = std::strerror(errno);
  return Error(std::format("cannot {} {}: {}", verb, quote(path.string()), reason));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t most, std::string_view cure) {
  const File file = open(path, "rb", stdin);
  std::string bytes;
  std::array<char, 65536> chunk{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(chunk.data(), std::fread(chunk.data(), 1, chunk.size(), file.get()));
    if (bytes.size() <= most) continue;
    throw Error(std::format("{} is over {} bytes; {}", quote(path.string()), most, cure));
  }
  if (!file || std::ferror(file.get()) != 0) throw failure("read", path);
  return bytes;
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  const File file = path == "-" ? open(path, "wb", stdout) : create_private(path);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    throw failure("write", path);
  }
}

}  // namespace fedbandit
