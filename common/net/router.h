#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/net/guard.h"
#include "common/net/http_message.h"

namespace fedbandit {

class HttpSession;

// Answers one request, now or later, on the loop's thread. It is cheap to copy. Only the first
// answer counts, and one for a client that has left is dropped.
class Respond {
 public:
  Respond(std::weak_ptr<HttpSession> session, std::uint64_t request)
      : session_(std::move(session)), request_(request) {}

  void operator()(HttpResponse response) const;
  // In the route's error shape.
  void operator()(const Refusal& refusal) const;
  // A 200 whose body is copied straight to the output, with no allocation.
  void json(std::string_view body) const;

 private:
  std::weak_ptr<HttpSession> session_;
  std::uint64_t request_;
};

// A thrown Error is answered as a refusal, and any other exception as a 500.
using HttpHandler = std::function<void(HttpRequest& request, const Respond& respond)>;

enum class BodyLimit : std::uint8_t { request_bytes, upload_bytes };

struct Route {
  std::string method;   // A GET route also answers HEAD.
  std::string pattern;  // Such as "/v1/models/{model}/decide".
  Role role = Role::admin;
  HttpHandler handler;
  BodyLimit body_limit = BodyLimit::request_bytes;
  std::function<HttpResponse(const Refusal&)> error_shape = error_response;
  std::string token_header;  // A header that may carry the token in place of Authorization.
};

class Router {
 public:
  // Where two patterns fit a path, the one added first wins.
  void add(Route route) { routes_.push_back(std::move(route)); }
  [[nodiscard]] const std::vector<Route>& routes() const { return routes_; }

  // Fills in the request's parameters and queries.
  [[nodiscard]] std::expected<const Route*, Refusal> match(std::string_view method,
                                                           std::string_view target,
                                                           HttpRequest& request) const;
  // The value of an Allow header for the target.
  [[nodiscard]] std::string methods_of(std::string_view target) const;
  // For a target that no route takes: the refusal in the shape of the API that its path starts as.
  [[nodiscard]] HttpResponse refuse(std::string_view target, const Refusal& refusal) const;

 private:
  std::vector<Route> routes_;
};

// Makes any text safe as one segment of a path, or as a query's value.
std::string percent_encode(std::string_view text);

}  // namespace fedbandit
