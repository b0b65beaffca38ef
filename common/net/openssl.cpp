#include "common/net/openssl.h"

#include <absl/strings/escaping.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <array>
#include <cstdlib>
#include <format>
#include <system_error>

#include "common/base/error.h"

namespace fedbandit {
namespace {

// OpenSSL's configuration can name code to load. By default it comes from the folder in which the
// program was built, and on another machine anyone might own that.
[[gnu::constructor]] void ignore_builders_configuration() {
  if (std::getenv("OPENSSL_CONF") == nullptr)
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, nullptr);
}

}  // namespace

void check_openssl(bool succeeded, std::string_view action) {
  if (succeeded) return;
  const unsigned long error = ERR_get_error();
  ERR_clear_error();
  const char* text = ERR_reason_error_string(error);
  const std::string reason = text ? text : std::generic_category().message(ERR_GET_REASON(error));
  throw Error(std::format("cannot {}: {}", action, reason));
}

std::string hexadecimal(std::span<const unsigned char> bytes) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::string sha256(std::span<const unsigned char> bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(bytes.data(), bytes.size(), digest.data());
  return hexadecimal(digest);
}

std::string generate_private_key() {
  const Key key{EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519")};
  const Owned<BIO, BIO_free> pem{BIO_new(BIO_s_mem())};
  check_openssl(
      key && PEM_write_bio_PrivateKey(pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr),
      "generate a key");
  char* text = nullptr;
  const auto size = static_cast<std::size_t>(BIO_get_mem_data(pem.get(), &text));
  return {text, size};
}

Key parse_private_key(std::string_view pem) {
  const Owned<BIO, BIO_free> input{BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size()))};
  return Key{PEM_read_bio_PrivateKey(input.get(), nullptr, nullptr, nullptr)};
}

std::string fingerprint_of(const EVP_PKEY& key) {
  unsigned char* encoded = nullptr;
  const int size = i2d_PUBKEY(&key, &encoded);
  check_openssl(size > 0, "encode a public key");
  std::string fingerprint = sha256({encoded, static_cast<std::size_t>(size)});
  OPENSSL_free(encoded);
  return fingerprint;
}

}  // namespace fedbandit
