#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// A value in a server's JSON reply. It spares each command the compile time of simdjson's header.
// Asking for what is not there throws.
class Reply {
 public:
  explicit Reply(const std::string& json);

  [[nodiscard]] bool has(std::string_view field) const;
  Reply operator[](std::string_view field) const;
  [[nodiscard]] std::vector<Reply> items() const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] bool truth() const;
  // An array of texts, with commas between.
  [[nodiscard]] std::string joined() const;

 private:
  struct Value;
  explicit Reply(Value value);

  std::shared_ptr<const Value> value_;
};

}  // namespace fedbandit
