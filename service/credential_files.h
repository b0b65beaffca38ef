#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "common/net/guard.h"

namespace fedbandit {

// A server's tokens and certificate, as their files were when last read.
class CredentialFiles {
 public:
  struct Paths {
    std::filesystem::path client_token;
    std::filesystem::path admin_token;
    TlsFiles tls;
  };

  // Creates the tokens that are missing. Throws Error.
  CredentialFiles(Paths paths, bool trusts_loopback);

  [[nodiscard]] std::shared_ptr<const Credentials> credentials() const { return credentials_; }
  [[nodiscard]] const Paths& paths() const { return paths_; }
  [[nodiscard]] std::optional<WallTime> certificate_expiry() const;

  // These throw Error, having changed nothing, if a file is unfit. What came from a pipe stays.
  void reload_tokens();
  void reload_certificate();

  void warn_of_expiry(WallTime now) const;

 private:
  void use_tokens(std::vector<std::string> client, std::vector<std::string> admin);

  Paths paths_;
  std::shared_ptr<Credentials> credentials_;
};

}  // namespace fedbandit
