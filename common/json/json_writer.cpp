#include "common/json/json_writer.h"

#include <simdjson.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <iterator>

#include "common/base/number_text.h"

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
      std::format_to(std::back_inserter(out), "\\u{:04x}", byte);
    }
  }
}

JsonWriter& write_number(JsonWriter& json, std::floating_point auto number) {
  NumberDigits room;
  return std::isfinite(number) ? json.raw(number_text(number, room)) : json.null();
}

JsonWriter& write_number(JsonWriter& json, std::integral auto number) {
  NumberDigits room;
  return json.raw({room.data(), std::to_chars(room.begin(), room.end(), number).ptr});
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
