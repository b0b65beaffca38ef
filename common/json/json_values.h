#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "learner/request/request.h"

// Only code that walks a document itself needs <simdjson.h>, which is slow to compile.
namespace simdjson::dom {
class array;
class element;
class object;
class parser;
}  // namespace simdjson::dom

namespace fedbandit {

using JsonArray = simdjson::dom::array;
using JsonObject = simdjson::dom::object;
using JsonValue = simdjson::dom::element;

// Keeps its memory from one document to the next.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();

  // Valid until the next call. Throws Error unless the text is one JSON object.
  JsonObject parse_object(std::string_view text);

 private:
  std::unique_ptr<simdjson::dom::parser> parser_;
};

// Throws Error: "<field>: expected <wanted>, but found <value>".
[[noreturn]] void refuse_value(JsonValue value, std::string_view field, std::string_view wanted);

// Each of these throws Error, naming `field`, if the value is of another type.

// Text that is not empty, or a number as text.
void read_name(JsonValue value, std::string_view field, std::string& name);
double read_number(JsonValue value, std::string_view field);
bool read_bool(JsonValue value, std::string_view field);
// {action: number}
void read_action_values(JsonValue value, std::string_view field, std::vector<ActionValue>& values);

}  // namespace fedbandit
