#include "common/json/rank_parser.h"

#include <absl/strings/match.h>
#include <simdjson.h>

#include <algorithm>

#include "common/base/error.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

bool is_field(std::string_view name, std::string_view field) {
  return name == field ||
         absl::EqualsIgnoreCase({name.data(), name.size()}, {field.data(), field.size()});
}

JsonArray array_in(JsonValue value, std::string_view field) {
  if (!value.is_array()) refuse_value(value, field, "an array");
  return value.get_array().value_unsafe();
}

}  // namespace

RankExtras RankParser::parse_rank(std::string_view body, Request& request) {
  flattener_.begin_request();
  excluded_keys_.clear();
  request.id.clear();
  request.context.clear();
  request.advice.clear();
  RankExtras extras;
  bool has_actions = false;
  for (const auto [name, value] : parser_.parse_object(body)) {
    if (value.is_null()) continue;
    if (is_field(name, "contextFeatures")) {
      flattener_.flatten(value, "contextFeatures", request.context);
    } else if (is_field(name, "actions")) {
      read_actions(value, request.actions);
      has_actions = !request.actions.empty();
    } else if (is_field(name, "excludedActions")) {
      read_exclusions(value);
    } else if (is_field(name, "eventId")) {
      const bool blank = value.is_string() && value.get_string().value_unsafe().empty();
      if (!blank) read_name(value, "eventId", request.id);
    } else if (is_field(name, "deferActivation")) {
      extras.deferred = read_bool(value, "deferActivation");
    }
  }
  if (!has_actions) throw Error("actions: there are none; list at least one, with its id");

  std::erase_if(request.actions, [&](const Action& action) {
    const bool excluded = std::ranges::binary_search(excluded_keys_, action.key);
    if (excluded) extras.excluded.push_back(action.id);
    return excluded;
  });
  if (request.actions.empty()) {
    throw Error("excludedActions: every action is excluded; leave at least one to choose");
  }
  return extras;
}

void RankParser::parse_reward(std::string_view body, Feedback& feedback) {
  for (const auto [name, value] : parser_.parse_object(body)) {
    if (!is_field(name, "value")) continue;
    feedback = {.reward = read_number(value, "value")};
    return;
  }
  throw Error(R"(value: missing; send the reward as {"value": 1})");
}

void RankParser::read_actions(JsonValue value, std::vector<Action>& actions) {
  const JsonArray list = array_in(value, "actions");
  check_count(list.size(), limits_.actions, "actions");
  actions.resize(list.size());
  auto action = actions.begin();
  for (const JsonValue item : list) {
    if (!item.is_object()) refuse_value(item, "actions", "an object with an id and features");
    action->id.clear();
    action->features.clear();
    const JsonObject fields = item.get_object().value_unsafe();
    for (const auto [name, content] : fields) {
      if (is_field(name, "id")) {
        read_name(content, "actions: id", action->id);
      } else if (is_field(name, "features")) {
        flattener_.flatten(content, "actions: features", action->features);
      }
    }
    action->key = hash(action->id);
    ++action;
  }
}

void RankParser::read_exclusions(JsonValue value) {
  const JsonArray list = array_in(value, "excludedActions");
  check_count(list.size(), limits_.actions, "actions");
  std::string id;
  for (const JsonValue item : list) {
    read_name(item, "excludedActions", id);
    excluded_keys_.push_back(hash(id));
  }
  std::ranges::sort(excluded_keys_);
}

}  // namespace fedbandit
