#include "common/net/router.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <charconv>
#include <format>

namespace fedbandit {
namespace {

// Removes from `text` what comes before the first `separator`, and that too, and returns the
// former.
std::string_view take_until(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), taken.size() + 1));
  return taken;
}

// As in browsers, a '%' that starts no escape stands for itself.
std::string percent_decode(std::string_view text, char plus_means) {
  std::string decoded;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char* digits = text.data() + i + 1;
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i] == '+' ? plus_means : text[i];
    }
  }
  return decoded;
}

bool fits(std::string_view pattern, std::string_view path, auto&& on_parameter) {
  while (!pattern.empty() && !path.empty()) {
    const std::string_view wanted = take_until(pattern, '/');
    const std::string_view segment = take_until(path, '/');
    if (wanted.starts_with('{') && !segment.empty()) {
      on_parameter(wanted.substr(1, wanted.size() - 2), segment);
    } else if (wanted != segment) {
      return false;
    }
  }
  return pattern.empty() && path.empty();
}

bool fits(std::string_view pattern, std::string_view path) {
  return fits(pattern, path, [](std::string_view, std::string_view) {});
}

void read_queries(std::string_view text, NamedTexts& queries) {
  while (!text.empty()) {
    std::string_view value = take_until(text, '&');
    const std::string_view name = take_until(value, '=');
    queries.emplace_back(percent_decode(name, ' '), percent_decode(value, ' '));
  }
}

}  // namespace

std::expected<const Route*, Refusal> Router::match(std::string_view method, std::string_view target,
                                                   HttpRequest& request) const {
  const std::string_view path = take_until(target, '?');
  const std::string_view wanted = method == "HEAD" ? "GET" : method;
  for (const Route& route : routes_) {
    if (route.method != wanted || !fits(route.pattern, path)) continue;
    request.parameters.clear();
    fits(route.pattern, path, [&](std::string_view name, std::string_view segment) {
      request.parameters.emplace_back(name, percent_decode(segment, '+'));
    });
    request.queries.clear();
    read_queries(target, request.queries);
    return &route;
  }
  const std::string methods = methods_of(path);
  if (methods.empty()) {
    return std::unexpected(Refusal{
        Code::not_found,
        std::format("there is nothing at {}: /openapi.json lists the routes", quote(path))});
  }
  return std::unexpected(Refusal{
      Code::wrong_method, std::format("{} takes {}, not {}", quote(path), methods, quote(method))});
}

std::string Router::methods_of(std::string_view target) const {
  const std::string_view path = take_until(target, '?');
  std::vector<std::string_view> methods;
  for (const Route& route : routes_) {
    if (fits(route.pattern, path) && !std::ranges::contains(methods, route.method)) {
      methods.emplace_back(route.method);
    }
  }
  return absl::StrJoin(methods, ", ");
}

HttpResponse Router::refuse(std::string_view target, const Refusal& refusal) const {
  const auto root = [](std::string_view path) { return path.substr(0, path.find('/', 1)); };
  const auto neighbour = std::ranges::find(routes_, root(target),
                                           [&](const Route& route) { return root(route.pattern); });
  return neighbour == routes_.end() ? error_response(refusal) : neighbour->error_shape(refusal);
}

std::string percent_encode(std::string_view text) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (absl::ascii_isalnum(byte) || std::string_view{"-._~"}.contains(character)) {
      encoded += character;
    } else {
      encoded += std::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace fedbandit
