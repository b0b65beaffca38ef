#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fedbandit {

// Why something was refused. The values are the HTTP statuses, which the stream protocol shares.
enum class Code : std::uint16_t {
  invalid = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  conflict = 409,
  gone = 410,
  too_large = 413,
  misdirected = 421,
  too_many = 429,
  internal = 500,
  unsupported = 501,
  unavailable = 503,
};

std::string_view name_of(Code code);

// An expected refusal, as a value. The message names the cause and the cure.
struct Refusal {
  Code code;
  std::string message;
};

// Bad input or a fault, caught once for each request or command.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : Error(Code::invalid, message) {}
  Error(Code code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] Code code() const { return code_; }
  [[nodiscard]] Refusal refusal() const { return {code_, what()}; }

 private:
  Code code_;
};

// Users' text for a message or a log line: in quotes, on one line, and cut if it is long.
std::string quote(std::string_view text);

}  // namespace fedbandit
