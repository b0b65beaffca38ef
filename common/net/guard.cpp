#include "common/net/guard.h"

#include <algorithm>
#include <format>
#include <functional>

#include "common/net/secrets.h"

namespace fedbandit {

Role Guard::role_of(std::string_view token) const {
  const auto matches = std::bind_front(same_secret, token);
  if (std::ranges::any_of(credentials_->admin_tokens, matches)) return Role::admin;
  return std::ranges::any_of(credentials_->client_tokens, matches) ? Role::client : Role::open;
}

std::optional<Refusal> Guard::check(std::string_view token, Role needed) const {
  if (needed == Role::client && !clients_need_token()) return std::nullopt;
  const Role held = role_of(token);
  if (held >= needed) return std::nullopt;
  if (held == Role::client) {
    return Refusal{Code::forbidden, "this needs the admin token, not the client token"};
  }
  if (!token.empty()) {
    return Refusal{Code::unauthorized,
                   "the token is neither this server's client token nor its admin token"};
  }
  return Refusal{Code::unauthorized,
                 std::format("this needs the {0} token, by default {0}-token in the server's data "
                             "directory: pass --token-file, or send it as a bearer token",
                             needed == Role::admin ? "admin" : "client")};
}

}  // namespace fedbandit
