#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "common/net/port.h"

namespace fedbandit {

struct HttpCall {
  std::string method = "GET";
  std::string target;  // See percent_encode().
  std::string_view body;
  std::string content_type = "application/json";
  // If set, a successful response's body goes here piece by piece, and is not kept.
  std::function<void(std::string_view piece)> on_body;
};

struct HttpResult {
  int status = 0;
  std::string body;

  [[nodiscard]] bool ok() const { return status / 100 == 2; }
};

// Blocks, and makes a connection for each call.
class HttpClient {
 public:
  HttpClient(Address address, ClientSettings settings)
      : address_(std::move(address)), settings_(std::move(settings)) {}

  // Any whole response is a result, whatever its status. Otherwise throws Error.
  [[nodiscard]] HttpResult send(const HttpCall& call) const;

 private:
  Address address_;
  ClientSettings settings_;
};

}  // namespace fedbandit
