#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/error.h"

namespace fedbandit {

// 256 random bits, in hexadecimal.
std::string random_token();

// The file's text without surrounding whitespace. Throws Error if there is none.
std::string load_secret(const std::filesystem::path& file);
// The same, but a missing file is first created holding `fresh`: whole, durable and with mode 0600.
// Processes that race all get the winner's secret.
std::string load_or_create_secret(const std::filesystem::path& file,
                                  const std::string& fresh = random_token());
// Replaces the file in one step, durably and with mode 0600.
void replace_secret(const std::filesystem::path& file, const std::string& secret);

// Takes the same time wherever the two differ.
bool same_secret(std::string_view left, std::string_view right);

enum class Role : std::uint8_t { open, client, admin };

struct Tokens {
  std::string client;
  std::string admin;  // Also does whatever the client token does.
};

// Decides who may use one port. On loopback everyone may.
class Guard {
 public:
  // Off loopback, throws Error unless there is a token and the two differ.
  Guard(Tokens tokens, bool loopback);

  [[nodiscard]] bool needs_token() const { return !loopback_; }
  [[nodiscard]] std::optional<Refusal> check(std::string_view token, Role role) const;

 private:
  Tokens tokens_;
  bool loopback_;
};

}  // namespace fedbandit
