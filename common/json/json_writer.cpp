#include "common/json/json_writer.h"

#include <fmt/compile.h>
#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

namespace fedbandit {
namespace {

bool is_plain(unsigned char byte) {
  return byte >= 0x20 && byte < 0x80 && byte != '"' && byte != '\\';
}

void append_escaped(std::string& out, std::string_view text) {
  const bool utf8 = simdjson::validate_utf8(text);
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    if (is_plain(byte) || (utf8 && byte >= 0x80)) {
      out += letter;
    } else if (letter == '"' || letter == '\\') {
      out.append({'\\', letter});
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", byte);
    }
  }
}

// Unlike std::to_chars, fmt gives large numbers an exponent. Many readers need that past 64 bits.
template <class Number>
JsonWriter& write_number(JsonWriter& json, Number number) {
  if (!std::isfinite(number)) return json.null();
  std::array<char, 32> digits;
  return json.raw({digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number)});
}

}  // namespace

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  *out_ += ':';
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::value(std::string_view text) {
  begin_value();
  *out_ += '"';
  if (std::ranges::all_of(text, [](char letter) { return is_plain(letter); })) {
    out_->append(text);
  } else {
    append_escaped(*out_, text);
  }
  *out_ += '"';
  return *this;
}

JsonWriter& JsonWriter::value(double number) { return write_number(*this, number); }
JsonWriter& JsonWriter::value(float number) { return write_number(*this, number); }
JsonWriter& JsonWriter::integer(std::int64_t number) { return write_number(*this, number); }
JsonWriter& JsonWriter::integer(std::uint64_t number) { return write_number(*this, number); }

JsonWriter& JsonWriter::raw(std::string_view json) {
  begin_value();
  out_->append(json);
  return *this;
}

JsonWriter& JsonWriter::open(char bracket) {
  begin_value();
  *out_ += bracket;
  after_value_ = false;
  return *this;
}

JsonWriter& JsonWriter::close(char bracket) {
  *out_ += bracket;
  after_value_ = true;
  return *this;
}

void JsonWriter::begin_value() {
  if (after_value_) *out_ += ',';
  after_value_ = true;
}

}  // namespace fedbandit
