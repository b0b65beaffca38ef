#include "common/base/error.h"

#include <format>

namespace fedbandit {

std::string_view name_of(Code code) {
  switch (code) {
    case Code::invalid:
      return "invalid";
    case Code::unauthorized:
      return "unauthorized";
    case Code::forbidden:
      return "forbidden";
    case Code::not_found:
      return "not_found";
    case Code::wrong_method:
      return "wrong_method";
    case Code::conflict:
      return "conflict";
    case Code::gone:
      return "gone";
    case Code::too_large:
      return "too_large";
    case Code::misdirected:
      return "misdirected";
    case Code::too_many:
      return "too_many";
    case Code::unsupported:
      return "unsupported";
    case Code::unavailable:
      return "unavailable";
    case Code::internal:
      break;
  }
  return "internal";
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 100;
  return std::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace fedbandit
