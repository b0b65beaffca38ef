#pragma once

#include <filesystem>
#include <string>

#include "coordinator/membership.h"

namespace fedbandit {

// The join token that is in force. One that a revoked node may have seen is retired for good, even
// if its file cannot be changed: the coordinator then keeps a token of its own.
class JoinTokenFile {
 public:
  // `own` is in the data directory, and may be the same as `given`. `fingerprint` is of the
  // coordinator's key. Throws Error.
  JoinTokenFile(std::filesystem::path given, std::filesystem::path own, std::string fingerprint,
                Membership& members);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Empty between retire() and a load() that succeeds.
  [[nodiscard]] const std::string& secret() const { return secret_; }

  // Takes the first token that is not retired, making one if need be. Throws Error.
  void load();
  // Holds once the members are saved.
  void retire();

 private:
  [[nodiscard]] std::string fresh_token() const;
  [[nodiscard]] std::string read_secret(const std::filesystem::path& file);

  std::filesystem::path given_;
  std::filesystem::path own_;
  std::string fingerprint_;
  Membership& members_;
  std::filesystem::path path_;
  std::string secret_;
  std::string piped_secret_;  // What `given_` gave, if that is a pipe.
};

}  // namespace fedbandit
