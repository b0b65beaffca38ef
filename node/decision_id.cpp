#include "node/decision_id.h"

#include <array>
#include <charconv>
#include <format>

#include "common/base/hash.h"

namespace fedbandit {
namespace {

constexpr std::size_t kModelDigits = 4;
constexpr std::size_t kMiddleDigits = kModelDigits + 8;
constexpr int kHexadecimal = 16;

}  // namespace

std::optional<GeneratedId> GeneratedId::parse(std::string_view id) {
  const std::size_t last = id.rfind('~');
  if (last == std::string_view::npos || last <= kMiddleDigits + 1) return std::nullopt;
  const std::size_t first = last - kMiddleDigits - 1;
  GeneratedId parsed{.node = id.substr(0, first), .model_tag = id.substr(first + 1, kModelDigits)};
  const auto [end, error] =
      std::from_chars(id.data() + last + 1, id.end(), parsed.serial, kHexadecimal);
  if (id[first] != '~' || error != std::errc() || end != id.end()) return std::nullopt;
  return parsed;
}

IdGenerator::IdGenerator(std::string_view node, std::string_view model, std::uint64_t run)
    : prefix_(std::format("{}~{:04x}{:08x}~", node, static_cast<std::uint16_t>(hash(model)),
                          static_cast<std::uint32_t>(hash(model, run)))) {}

bool IdGenerator::made(const GeneratedId& id) const {
  return prefix_.starts_with(std::format("{}~{}", id.node, id.model_tag));
}

void IdGenerator::write(std::uint64_t serial, std::string& id) const {
  std::array<char, 16> digits;
  id = prefix_;
  id.append(digits.data(), std::to_chars(digits.begin(), digits.end(), serial, kHexadecimal).ptr);
}

}  // namespace fedbandit
