#include "common/net/http_access.h"

#include <absl/strings/ascii.h>

#include <format>

namespace fedbandit {
namespace {

// Any other name could be a stranger's, pointed at loopback to make their page's origin ours.
bool cannot_be_rebound(std::string_view host, std::string_view own_name) {
  if (host.starts_with('[') || host.find_first_not_of("0123456789.:") == std::string_view::npos) {
    return true;
  }
  const std::string name = absl::AsciiStrToLower(host.substr(0, host.find(':')));
  return name == "localhost" || name.ends_with(".localhost") ||
         name == absl::AsciiStrToLower(own_name);
}

bool is_origin_of(std::string_view origin, std::string_view host) {
  const std::size_t scheme = origin.find("://");
  return scheme != std::string_view::npos && origin.substr(scheme + 3) == host;
}

std::optional<Refusal> check_origin(const HttpHead& head, std::string_view own_name) {
  const std::string_view host = head.field("host").value_or("");
  if (!cannot_be_rebound(host, own_name)) {
    return Refusal{
        Code::forbidden,
        std::format(
            "a request for the Host {} needs a token: send one, or use localhost or an IP address",
            quote(host))};
  }
  const std::optional<std::string_view> origin = head.field("origin");
  // Browsers send no Origin with a link or an image.
  const std::string_view site = head.field("sec-fetch-site").value_or("none");
  if ((origin && !is_origin_of(*origin, host)) || (site != "none" && site != "same-origin")) {
    return Refusal{Code::forbidden,
                   "a web page from another origin may not use a loopback port without a token: "
                   "call it from a server"};
  }
  return std::nullopt;
}

std::string_view token_of(const HttpHead& head, const Route& route) {
  if (!route.token_header.empty()) {
    if (const auto token = head.field(absl::AsciiStrToLower(route.token_header))) return *token;
  }
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view credentials = head.field("authorization").value_or("");
  if (absl::AsciiStrToLower(credentials.substr(0, kScheme.size())) != kScheme) return {};
  return credentials.substr(kScheme.size());
}

}  // namespace

std::optional<Refusal> check_access(const HttpHead& head, const Route& route, const Guard& guard,
                                    std::string_view own_name) {
  if (route.role == Role::open) return std::nullopt;
  const std::string_view token = token_of(head, route);
  // No browser adds a token by itself, so a request that has one was not forged by another page.
  if (!guard.clients_need_token() && guard.role_of(token) == Role::open) {
    if (auto refusal = check_origin(head, own_name)) return refusal;
  }
  return guard.check(token, route.role);
}

}  // namespace fedbandit
