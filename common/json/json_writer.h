#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace fedbandit {

// Appends one compact JSON value to a string, and places the commas. The caller balances the
// brackets:
//   JsonWriter(out).begin_object().field("action", "a").field("probability", 0.5).end_object();
class JsonWriter {
 public:
  explicit JsonWriter(std::string& out) : out_(&out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  // The output is always UTF-8: text that is not is written as if it were Latin-1.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  // The shortest digits that read back as the same number, or null if it is not finite.
  JsonWriter& value(double number);
  JsonWriter& value(float number);
  JsonWriter& value(bool truth) { return raw(truth ? "true" : "false"); }
  JsonWriter& value(std::signed_integral auto number) { return integer(std::int64_t{number}); }
  JsonWriter& value(std::unsigned_integral auto number) { return integer(std::uint64_t{number}); }
  JsonWriter& null() { return raw("null"); }
  // A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  template <class Value>
  JsonWriter& field(std::string_view name, const Value& content) {
    return key(name).value(content);
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  JsonWriter& integer(std::int64_t number);
  JsonWriter& integer(std::uint64_t number);
  void begin_value();

  std::string* out_;
  bool after_value_ = false;
};

}  // namespace fedbandit
