#include "common/json/feature_flattener.h"

#include <simdjson.h>

#include <format>
#include <limits>

#include "common/base/error.h"

namespace fedbandit {
namespace {

// Flattening repeats an object's name for each member, so a small body could grow without bound.
constexpr std::size_t kNameBytesPerBodyByte = 4;

// Not an optional, which g++ returns through memory at a tenth of the whole cost of parsing.
bool as_number(JsonValue value, double& number) {
  if (value.is_string()) return false;
  if (value.get(number) == simdjson::SUCCESS) return true;
  if (value.is_bool()) {
    number = value.get_bool().value_unsafe() ? 1 : 0;
    return true;
  }
  number = std::numeric_limits<double>::quiet_NaN();
  return value.is_null();
}

bool collect_numbers(JsonArray array, std::vector<double>& numbers) {
  numbers.clear();
  for (const JsonValue item : array) {
    if (!as_number(item, numbers.emplace_back())) return false;
  }
  return !numbers.empty();
}

}  // namespace

void FeatureFlattener::begin_request() {
  values_ = 0;
  name_bytes_ = 0;
}

void FeatureFlattener::flatten(JsonValue value, std::string_view field, Features& features) {
  field_ = field;
  features_ = &features;
  features.clear();
  name_.clear();
  const auto add_top = [&](JsonValue top) {
    if (top.is_null()) return;
    if (!top.is_object()) refuse_value(top, field, R"(an object such as {"hour": 9})");
    add_object(top.get_object().value_unsafe(), 1);
  };
  if (JsonArray parts; value.get(parts) == simdjson::SUCCESS) {
    for (const JsonValue part : parts) add_top(part);
  } else {
    add_top(value);
  }
}

void FeatureFlattener::add_object(JsonObject object, std::size_t depth) {
  for (const auto [key, value] : object) {
    if (ignored_prefix_.empty() || !key.starts_with(ignored_prefix_)) add_member(key, value, depth);
  }
}

void FeatureFlattener::add_array(JsonArray array, std::size_t depth) {
  if (collect_numbers(array, numbers_)) {
    charge(numbers_.size());
    features_->add_numbers(name_, numbers_);
    return;
  }
  std::size_t index = 0;
  for (const JsonValue item : array) {
    if (item.is_string()) {
      add_value(item, depth);
    } else {
      add_member(std::to_string(index), item, item.is_object() ? depth : depth + 1);
    }
    ++index;
  }
}

void FeatureFlattener::add_member(std::string_view key, JsonValue value, std::size_t depth) {
  if (depth > limits_.nesting) {
    throw Error(
        std::format("{}: {} is nested more than {} deep: flatten it, or raise "
                    "limits.nesting",
                    field_, quote(name_), limits_.nesting));
  }
  const std::size_t parent_size = name_.size();
  if (parent_size > 0) name_ += '.';
  name_ += key;
  add_value(value, depth);
  name_.resize(parent_size);
}

void FeatureFlattener::add_value(JsonValue value, std::size_t depth) {
  if (double number = 0; as_number(value, number)) {
    charge(1);
    features_->add_number(name_, number);
  } else if (value.is_string()) {
    charge(1);
    features_->add_category(name_, value.get_string().value_unsafe());
  } else if (value.is_object()) {
    add_object(value.get_object().value_unsafe(), depth + 1);
  } else {
    add_array(value.get_array().value_unsafe(), depth);
  }
}

void FeatureFlattener::charge(std::size_t values) {
  values_ += values;
  name_bytes_ += name_.size();
  if (values_ > limits_.features) {
    throw Error(Code::too_large,
                std::format("{}: the request has more than {} features: send fewer, or raise "
                            "limits.features",
                            field_, limits_.features));
  }
  if (name_bytes_ / kNameBytesPerBodyByte > limits_.request_bytes) {
    throw Error(Code::too_large,
                std::format("{}: the features' dotted names are too long together: shorten them, "
                            "or raise limits.request_bytes",
                            field_));
  }
}

}  // namespace fedbandit
