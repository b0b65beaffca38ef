#include "common/json/json_values.h"

#include <simdjson.h>

#include <format>

#include "common/base/error.h"
#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

using Type = simdjson::dom::element_type;

std::string describe(JsonValue value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return "an array";
  if (value.is_string()) return "the text " + quote(value.get_string().value_unsafe());
  return simdjson::minify(value);
}

std::string_view explain(simdjson::error_code error) {
  switch (error) {
    case simdjson::EMPTY:
      return "it is empty";
    case simdjson::BIGINT_ERROR:
    case simdjson::NUMBER_ERROR:
      return "a number is malformed or too large; send finite numbers, and long ids as text";
    case simdjson::UTF8_ERROR:
      return "it is not UTF-8; encode it as UTF-8";
    case simdjson::DEPTH_ERROR:
      return "it is nested too deeply";
    case simdjson::STRING_ERROR:
    case simdjson::UNESCAPED_CHARS:
    case simdjson::UNCLOSED_STRING:
      return "a text is not closed, or has a bad escape or a control character";
    default:
      return "check its brackets, commas and double quotes, and write null for NaN or Infinity";
  }
}

}  // namespace

JsonParser::JsonParser() : parser_(std::make_unique<simdjson::dom::parser>()) {}
JsonParser::~JsonParser() = default;

JsonObject JsonParser::parse_object(std::string_view text) {
  JsonValue root;
  const auto error =
      text.empty() ? simdjson::EMPTY : parser_->parse(text.data(), text.size()).get(root);
  if (error != simdjson::SUCCESS) {
    throw Error(std::format("{} is not valid JSON: {}", quote(text), explain(error)));
  }
  if (!root.is_object()) refuse_value(root, "JSON", "an object");
  return root.get_object().value_unsafe();
}

void refuse_value(JsonValue value, std::string_view field, std::string_view wanted) {
  throw Error(std::format("{}: expected {}, but found {}", field, wanted, describe(value)));
}

void read_name(JsonValue value, std::string_view field, std::string& name) {
  name.clear();
  switch (value.type()) {
    case Type::STRING:
      name = value.get_string().value_unsafe();
      break;
    case Type::INT64:
      JsonWriter(name).value(value.get_int64().value_unsafe());
      break;
    case Type::UINT64:
      JsonWriter(name).value(value.get_uint64().value_unsafe());
      break;
    case Type::DOUBLE:
      JsonWriter(name).value(value.get_double().value_unsafe());
      break;
    default:
      break;
  }
  if (name.empty()) refuse_value(value, field, "a number or a text that is not empty");
}

double read_number(JsonValue value, std::string_view field) {
  if (!value.is_number()) refuse_value(value, field, "a finite number");
  return value.get_double().value_unsafe();
}

bool read_bool(JsonValue value, std::string_view field) {
  if (!value.is_bool()) refuse_value(value, field, "true or false");
  return value.get_bool().value_unsafe();
}

void read_action_values(JsonValue value, std::string_view field, std::vector<ActionValue>& values) {
  JsonObject object;
  if (value.get(object) != simdjson::SUCCESS) {
    refuse_value(value, field, R"(an object such as {"a": 1})");
  }
  std::size_t count = 0;
  for (const auto [action, number] : object) {
    if (!number.is_number()) {
      refuse_value(number, std::format("{}: {}", field, quote(action)), "a finite number");
    }
    if (count == values.size()) values.emplace_back();
    values[count].action = action;
    values[count++].value = number.get_double().value_unsafe();
  }
  values.resize(count);
}

}  // namespace fedbandit
