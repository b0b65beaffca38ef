#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fedbandit {

// A message up to its body. One is reused for a whole connection, so it allocates only at first.
struct HttpHead {
  std::string method;  // These two for a request.
  std::string target;
  int status = 0;  // For a response.
  bool version_1_1 = true;
  bool keep_alive = false;
  bool chunked = false;
  std::uint64_t content_length = 0;
  std::string fields;  // "\nname:value" for each, with the name in lower case.

  // `name` is in lower case.
  [[nodiscard]] std::optional<std::string_view> field(std::string_view name) const;
};

// Reads requests or responses with Beast, which stays in this one file since it is slow to compile.
class HttpParser {
 public:
  enum class Kind : std::uint8_t { requests, responses };

  explicit HttpParser(Kind kind);
  ~HttpParser();

  void begin_next_message();
  // Each returns how much of `input` it used, and throws Error if that is not HTTP.
  std::size_t read_head(std::string_view input);
  std::size_t read_body(std::string_view input, std::string& body);
  // Completes a response whose end is marked only by the end of the connection.
  void end_input();

  [[nodiscard]] bool has_begun() const;
  [[nodiscard]] bool has_head() const;
  [[nodiscard]] bool is_complete() const;
  [[nodiscard]] const HttpHead& head() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

std::string_view reason_phrase(int status);

}  // namespace fedbandit
