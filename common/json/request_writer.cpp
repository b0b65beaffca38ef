#include "common/json/request_writer.h"

#include <optional>

namespace fedbandit {
namespace {

void write_numbers(JsonWriter& json, std::span<const double> values) {
  if (values.size() == 1) {
    json.value(values.front());
    return;
  }
  json.begin_array();
  for (const double value : values) json.value(value);
  json.end_array();
}

// Neighbours that share a name become one array. A value is held until the next name is seen.
void write_categories(JsonWriter& json, const Features& features) {
  std::optional<std::string_view> held_name;
  std::string_view held_value;
  bool in_array = false;
  const auto release = [&](bool more_follow) {
    if (!in_array) json.key(*held_name);
    if (!in_array && more_follow) json.begin_array();
    json.value(held_value);
    if (in_array && !more_follow) json.end_array();
    in_array = more_follow;
  };
  features.for_each_category([&](std::string_view name, std::string_view value) {
    if (held_name) release(name == *held_name);
    held_name = name;
    held_value = value;
  });
  if (held_name) release(false);
}

}  // namespace

void write_features(JsonWriter& json, const Features& features) {
  json.begin_object();
  features.for_each_number([&](std::string_view name, std::span<const double> values) {
    write_numbers(json.key(name), values);
  });
  write_categories(json, features);
  json.end_object();
}

void write_action(JsonWriter& json, const Action& action) {
  if (action.features.empty()) {
    json.value(action.id);
    return;
  }
  write_features(json.begin_object().field("id", action.id).key("features"), action.features);
  json.end_object();
}

void write_action_values(JsonWriter& json, std::span<const ActionValue> values) {
  json.begin_object();
  for (const ActionValue& entry : values) json.field(entry.action, entry.value);
  json.end_object();
}

void write_advice(JsonWriter& json, std::span<const Suggestion> advice) {
  json.begin_object();
  for (const Suggestion& suggestion : advice)
    write_action_values(json.key(suggestion.expert), suggestion.shares);
  json.end_object();
}

}  // namespace fedbandit
