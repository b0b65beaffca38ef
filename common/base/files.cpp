#include "common/base/files.h"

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
  const File file = open(path, "wb", stdout);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    throw failure("write", path);
  }
}

}  // namespace fedbandit
