#pragma once

#include <openssl/evp.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace fedbandit {

template <auto kFree>
struct FreeWith {
  void operator()(auto* object) const { kFree(object); }
};

template <class Object, auto kFree>
using Owned = std::unique_ptr<Object, FreeWith<kFree>>;

using Key = Owned<EVP_PKEY, EVP_PKEY_free>;

// Unless `succeeded`, throws an Error that says what could not be done and OpenSSL's reason.
void check_openssl(bool succeeded, std::string_view action);

std::string hexadecimal(std::span<const unsigned char> bytes);
// In hexadecimal.
std::string sha256(std::span<const unsigned char> bytes);

std::string generate_private_key();
// Null if `pem` holds none.
Key parse_private_key(std::string_view pem);
std::string fingerprint_of(const EVP_PKEY& key);

}  // namespace fedbandit
