#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/error.h"

namespace fedbandit {

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// Lives only as long as the handler's call.
struct HttpRequest {
  // The body's capacity exceeds its size by this much, so simdjson can parse it in place.
  static constexpr std::size_t kBodyPadding = 64;

  NamedTexts parameters;  // From the route's pattern, percent-decoded.
  NamedTexts queries;     // From after the '?', percent-decoded.
  std::string body;       // The handler may move it away.

  // `name` must be in the route's pattern.
  [[nodiscard]] const std::string& parameter(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> query(std::string_view name) const;
};

// Appends the next piece of a body, and returns false after the last. It is called only as fast as
// the client reads. If it throws, the connection is cut, so the client sees an unfinished body.
using BodySource = std::function<bool(std::string& piece)>;

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string_view content_type = "application/json";  // A literal.
  NamedTexts headers;
  BodySource source;  // If set, it takes the place of `body`.
};

// {"error": {"code", "message"}}, with the refusal's status.
HttpResponse error_response(const Refusal& refusal);

}  // namespace fedbandit
