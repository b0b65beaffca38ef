#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "common/config/limits.h"
#include "common/json/json_values.h"
#include "learner/request/features.h"

namespace fedbandit {

// Turns nested JSON into Features:
//   {"a": {"b": 1}}                the number a.b; booleans are 0 and 1, and null is missing
//   {"a": [1, 2]}                  one name with two numbers
//   {"a": ["x", "y"]}              two categories of a
//   {"a": [{"b": 1}, {"b": 2}]}    a.0.b and a.1.b
//   [{"a": 1}, {"b": 2}]           a and b: at the top, an array's objects are merged
class FeatureFlattener {
 public:
  // Names that start with `ignored_prefix`, if there is one, are left out at any depth.
  explicit FeatureFlattener(const Limits& limits, std::string_view ignored_prefix = {})
      : limits_(limits), ignored_prefix_(ignored_prefix) {}

  // The limits cover all that is flattened between two of these calls.
  void begin_request();
  // Overwrites `features`. Throws Error, naming `field`.
  void flatten(JsonValue value, std::string_view field, Features& features);

 private:
  void add_object(JsonObject object, std::size_t depth);
  void add_array(JsonArray array, std::size_t depth);
  void add_member(std::string_view key, JsonValue value, std::size_t depth);
  void add_value(JsonValue value, std::size_t depth);
  void charge(std::size_t values);

  Limits limits_;
  std::string ignored_prefix_;
  std::string_view field_;
  Features* features_ = nullptr;
  std::string name_;  // Of the value being read.
  std::vector<double> numbers_;
  std::size_t values_ = 0;
  std::size_t name_bytes_ = 0;
};

}  // namespace fedbandit
