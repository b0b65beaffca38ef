#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fedbandit {

struct Address {
  std::string host;        // A name or an IP address, without brackets.
  std::uint16_t port = 0;  // A server that is given 0 takes any free port.

  // Reads "host:port" or "[v6]:port". Throws Error.
  static Address parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  bool operator==(const Address&) const = default;
};

}  // namespace fedbandit
