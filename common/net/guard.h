#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/error.h"
#include "common/net/tls.h"

namespace fedbandit {

enum class Role : std::uint8_t { open, client, admin };

// What a server's ports ask for and show. A change holds from the next request or handshake on.
struct Credentials {
  // A role has several tokens while one is being rotated. An admin may do whatever a client may.
  std::vector<std::string> client_tokens;
  std::vector<std::string> admin_tokens;
  bool trusts_loopback = true;  // Whether a client on a loopback port may go without a token.
  std::optional<TlsContext> tls;
};

// Decides who may use one port. An admin needs a token on loopback too, where a proxy can make
// anyone look local.
class Guard {
 public:
  Guard(std::shared_ptr<const Credentials> credentials, bool loopback)
      : credentials_(std::move(credentials)), loopback_(loopback) {}

  [[nodiscard]] bool clients_need_token() const {
    return !loopback_ || !credentials_->trusts_loopback;
  }
  // Role::open for a token that is missing or wrong.
  [[nodiscard]] Role role_of(std::string_view token) const;
  [[nodiscard]] std::optional<Refusal> check(std::string_view token, Role needed) const;

 private:
  std::shared_ptr<const Credentials> credentials_;
  bool loopback_;
};

}  // namespace fedbandit
