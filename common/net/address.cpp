#include "common/net/address.h"

#include <charconv>
#include <format>

#include "common/base/error.h"

namespace fedbandit {

Address Address::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  const std::string_view port = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);

  Address address{std::string{host}};
  const auto [end, error] = std::from_chars(port.begin(), port.end(), address.port);
  if (error != std::errc{} || end != port.end() || host.empty() ||
      host.find_first_of(bracketed ? "[]/ \t\r\n" : ":[]/ \t\r\n") != std::string_view::npos) {
    throw Error(
        std::format("{} is not an address: write host:port, as in 127.0.0.1:7000, "
                    "example.com:7000 or [::1]:7000",
                    quote(text)));
  }
  return address;
}

std::string Address::text() const {
  const bool version_6 = host.contains(':');
  return version_6 ? std::format("[{}]:{}", host, port) : std::format("{}:{}", host, port);
}

}  // namespace fedbandit
