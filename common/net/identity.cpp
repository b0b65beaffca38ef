#include "common/net/identity.h"

#include <format>

#include "common/base/error.h"
#include "common/net/openssl.h"
#include "common/net/secrets.h"

namespace fedbandit {
namespace {

constexpr std::string_view kTokenPrefix = "fedbandit-join-1-";
constexpr std::size_t kFingerprintLength = 64;

}  // namespace

Identity Identity::load_or_create(const std::filesystem::path& file) {
  std::string pem = load_or_create_secret(file, generate_private_key());
  const Key key = parse_private_key(pem);
  check_openssl(key != nullptr, std::format("read the private key in {}", quote(file.string())));
  return {std::move(pem), fingerprint_of(*key)};
}

JoinToken JoinToken::parse(std::string_view text) {
  constexpr std::size_t kDash = kTokenPrefix.size() + kFingerprintLength;
  if (!text.starts_with(kTokenPrefix) || text.size() <= kDash + 1 || text[kDash] != '-') {
    return {.secret = std::string{text}};
  }
  return {std::string{text.substr(kTokenPrefix.size(), kFingerprintLength)},
          std::string{text.substr(kDash + 1)}};
}

std::string JoinToken::text() const {
  return pin.empty() ? secret : std::format("{}{}-{}", kTokenPrefix, pin, secret);
}

}  // namespace fedbandit
