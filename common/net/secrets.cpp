#include "common/net/secrets.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <openssl/rand.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <format>
#include <fstream>
#include <system_error>

#include "common/base/error.h"
#include "common/net/openssl.h"

namespace fedbandit {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kLongestSecret = 4096;

[[noreturn]] void fail(std::string_view verb, const fs::path& file, int error) {
  throw Error(Code::unavailable, std::format("cannot {} {}: {}", verb, quote(file.string()),
                                             std::generic_category().message(error)));
}

// Writes a private draft beside `file` and has `publish` give it the real name. Returns an errno.
int write_secret(const fs::path& file, const std::string& secret,
                 int (*publish)(const char* from, const char* to)) {
  const fs::path folder = fs::absolute(file).parent_path();
  std::error_code ignored;  // Creating the draft reports it.
  fs::create_directories(folder, ignored);
  std::string draft = file.string() + ".XXXXXX";
  const int descriptor = mkostemp(draft.data(), O_CLOEXEC);
  if (descriptor < 0) return errno;

  const std::string line = secret.ends_with('\n') ? secret : secret + '\n';
  errno = ENOSPC;  // A short write sets none.
  const bool published = write(descriptor, line.data(), line.size()) == std::ssize(line) &&
                         fsync(descriptor) == 0 && publish(draft.c_str(), file.c_str()) == 0;
  int error = published ? 0 : errno;
  close(descriptor);
  unlink(draft.c_str());
  if (error != 0) return error;

  const int directory = open(folder.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (directory < 0) return errno;
  error = fsync(directory) == 0 ? 0 : errno;
  close(directory);
  return error;
}

}  // namespace

std::string random_token() {
  std::array<unsigned char, 32> bytes{};
  check_openssl(RAND_bytes(bytes.data(), bytes.size()) == 1, "draw random bytes");
  return hexadecimal(bytes);
}

std::string load_secret(const fs::path& file) {
  std::ifstream input{file, std::ios::binary};
  std::string text(kLongestSecret + 1, '\0');
  input.read(text.data(), std::ssize(text));
  if (input) throw Error(std::format("{} is too long to be a token", quote(file.string())));
  if (!input.eof()) fail("read", file, errno);
  text.resize(input.gcount());
  absl::StripAsciiWhitespace(&text);
  if (text.empty())
    throw Error(std::format("{} is empty: put a token in it", quote(file.string())));
  return text;
}

std::string load_or_create_secret(const fs::path& file, const std::string& fresh) {
  if (!fs::exists(file)) {
    // Unlike rename(), link() lets only the first of several racers through.
    const int error = write_secret(file, fresh, link);
    if (error != 0 && error != EEXIST) fail("create", file, error);
  }
  return load_secret(file);
}

bool is_pipe(const fs::path& file) {
  std::error_code absent;
  return fs::is_other(file, absent);
}

std::vector<std::string> tokens_in(std::string_view secret) {
  std::vector<std::string> tokens = absl::StrSplit(secret, '\n', absl::SkipWhitespace());
  for (std::string& token : tokens) absl::StripAsciiWhitespace(&token);
  return tokens;
}

void replace_secret(const fs::path& file, const std::string& secret) {
  if (const int error = write_secret(file, secret, rename)) fail("write", file, error);
}

bool same_secret(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

std::string digest_of(std::string_view secret) {
  return sha256({reinterpret_cast<const unsigned char*>(secret.data()), secret.size()});
}

}  // namespace fedbandit
