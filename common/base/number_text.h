#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <string>
#include <string_view>

namespace fedbandit {

using NumberDigits = std::array<char, 32>;

// The shortest digits that read back as the same number. Left alone, std::to_chars writes 100000
// as 1e+05. This keeps the exponent for numbers that are tiny or too large to be exact, as stored
// definitions spell them.
template <std::floating_point Number>
std::string_view number_text(Number number, NumberDigits& room) {
  constexpr auto kInexact = static_cast<Number>(sizeof(Number) == sizeof(float) ? 1e7 : 1e16);
  const Number size = std::abs(number);
  const bool plain = size == 0 || (static_cast<Number>(1e-4) <= size && size < kInexact);
  const auto style = plain ? std::chars_format::fixed : std::chars_format::scientific;
  return {room.data(), std::to_chars(room.begin(), room.end(), number, style).ptr};
}

inline std::string number_text(double number) {
  NumberDigits room;
  return std::string(number_text(number, room));
}

}  // namespace fedbandit
