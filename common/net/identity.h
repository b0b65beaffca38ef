#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace fedbandit {

// The key pair by which a process is known on the link.
struct Identity {
  std::string private_key;  // PEM.
  std::string fingerprint;  // SHA-256 of the public key, in hexadecimal.

  // A missing file is created with mode 0600. Throws Error.
  static Identity load_or_create(const std::filesystem::path& file);
};

// Lets a node enrol. The coordinator writes
// load_or_create_secret(file, JoinToken{identity.fingerprint, random_token()}.text()).
struct JoinToken {
  std::string pin;  // The coordinator's fingerprint. Empty in a secret that a user made up.
  std::string secret;

  // Text in any form but that of text() is a plain secret.
  static JoinToken parse(std::string_view text);
  [[nodiscard]] std::string text() const;
};

}  // namespace fedbandit
