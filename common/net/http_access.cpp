#include "common/net/http_access.h"

#include <absl/strings/ascii.h>

#include <format>

namespace fedbandit {
namespace {

std::string lower_case(std::string_view text) {
  return absl::AsciiStrToLower({text.data(), text.size()});
}

// Any other name could be a stranger's, pointed at loopback to make their page's origin ours.
bool cannot_be_rebound(std::string_view host, std::string_view own_name) {
  if (host.starts_with('[') || host.find_first_not_of("0123456789.:") == std::string_view::npos) {
    return true;
  }
  const std::string name = lower_case(host.substr(0, host.find(':')));
  return name == "localhost" || name.ends_with(".localhost") || name == lower_case(own_name);
}

bool is_origin_of(std::string_view origin, std::string_view host) {
  const std::size_t scheme = origin.find("://");
  return scheme != std::string_view::npos && origin.substr(scheme + 3) == host;
}

std::optional<Refusal> check_origin(const HttpHead& head, Role role, std::string_view own_name) {
  const std::string_view host = head.field("host").value_or("");
  if (!cannot_be_rebound(host, own_name)) {
    return Refusal{
        Code::forbidden,
        std::format(
            "a loopback port does not answer to the Host {}: use localhost or an IP address",
            quote(host))};
  }
  const std::optional<std::string_view> origin = head.field("origin");
  // Browsers send no Origin with a link or an image. A link to an open page does no harm.
  const std::string_view site = head.field("sec-fetch-site").value_or("none");
  if ((origin && !is_origin_of(*origin, host)) ||
      (role != Role::open && site != "none" && site != "same-origin")) {
    return Refusal{
        Code::forbidden,
        "a web page from another origin may not use a loopback port: call it from a server"};
  }
  return std::nullopt;
}

std::string_view token_of(const HttpHead& head, const Route& route) {
  if (!route.token_header.empty()) {
    if (const auto token = head.field(lower_case(route.token_header))) return *token;
  }
  constexpr std::string_view kScheme = "bearer ";
  const std::string_view credentials = head.field("authorization").value_or("");
  if (lower_case(credentials.substr(0, kScheme.size())) != kScheme) return {};
  return credentials.substr(kScheme.size());
}

}  // namespace

std::optional<Refusal> check_access(const HttpHead& head, const Route& route, const Guard& guard,
                                    std::string_view own_name) {
  return guard.needs_token() ? guard.check(token_of(head, route), route.role)
                             : check_origin(head, route.role, own_name);
}

}  // namespace fedbandit
