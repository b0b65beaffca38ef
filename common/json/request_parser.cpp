#include "common/json/request_parser.h"

#include <absl/strings/str_join.h>
#include <simdjson.h>

#include <algorithm>
#include <format>

#include "common/base/error.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

template <class Item>
void resize_with_spares(std::vector<Item>& items, std::size_t size, std::vector<Item>& spares) {
  const auto move_last = [](std::vector<Item>& from, std::vector<Item>& to) {
    to.push_back(std::move(from.back()));
    from.pop_back();
  };
  while (items.size() > size) move_last(items, spares);
  while (items.size() < size && !spares.empty()) move_last(spares, items);
  items.resize(size);
}

[[noreturn]] void refuse_field(std::string_view name, std::string_view owner,
                               std::string_view known) {
  throw Error(std::format("{} is not a field of {}; the fields are {}", quote(name), owner, known));
}

void read_suggestion(JsonValue value, std::vector<ActionValue>& shares) {
  if (value.is_object()) {
    read_action_values(value, "advice", shares);
  } else if (value.is_string() || value.is_number()) {
    shares.resize(1);
    shares.front().value = 1;
    read_name(value, "advice", shares.front().action);
  } else {
    refuse_value(value, "advice", R"(an action, or shares such as {"a": 0.25, "b": 0.75})");
  }
}

}  // namespace

void RequestParser::parse_decide(std::string_view body, Request& request) {
  read_decide(parser_.parse_object(body.empty() ? "{}" : body), {}, request);
}

void RequestParser::parse_reward(std::string_view body, std::string& id, Feedback& feedback) {
  read_reward(parser_.parse_object(body), id, feedback);
}

void RequestParser::read_decide(JsonObject body, std::span<const std::string_view> others,
                                Request& request) {
  flattener_.begin_request();
  request.id.clear();
  request.context.clear();
  bool has_actions = false;
  bool has_advice = false;
  for (const auto [name, value] : body) {
    if (value.is_null()) continue;
    if (name == "context") {
      flattener_.flatten(value, "context", request.context);
    } else if (name == "actions") {
      read_actions(value, request.actions);
      has_actions = true;
    } else if (name == "advice") {
      read_advice(value, request.advice);
      has_advice = true;
    } else if (name == "id") {
      read_name(value, "id", request.id);
    } else if (std::ranges::find(others, name) == others.end()) {
      refuse_field(name, "a request",
                   std::format("id, context (for features), actions, advice{}{}",
                               others.empty() ? "" : ", ", absl::StrJoin(others, ", ")));
    }
  }
  if (!has_actions) resize_with_spares(request.actions, 0, spare_actions_);
  if (!has_advice) resize_with_spares(request.advice, 0, spare_advice_);
}

void RequestParser::read_reward(JsonObject body, std::string& id, Feedback& feedback) {
  id.clear();
  feedback.reward = 0;
  int outcomes = 0;
  const auto found = [&](Feedback::Kind kind) {
    feedback.kind = kind;
    ++outcomes;
  };
  for (const auto [name, value] : body) {
    // Typed clients send null for the fields that they leave out.
    if (value.is_null()) continue;
    if (name == "id") {
      read_name(value, "id", id);
    } else if (name == "reward") {
      feedback.reward = read_number(value, "reward");
      found(Feedback::Kind::reward);
    } else if (name == "rewards") {
      read_action_values(value, "rewards", feedback.rewards);
      found(Feedback::Kind::every_reward);
    } else if (name == "cancel") {
      if (read_bool(value, "cancel")) found(Feedback::Kind::cancel);
    } else {
      refuse_field(name, "a reward", "id, reward, rewards, cancel");
    }
  }
  if (id.empty()) throw Error("id: missing; send the id that came with the decision");
  if (outcomes != 1)
    throw Error(R"(reward: send exactly one of a finite reward, rewards and "cancel": true)");
  if (feedback.kind != Feedback::Kind::every_reward) feedback.rewards.clear();
}

void RequestParser::read_actions(JsonValue value, std::vector<Action>& actions) {
  JsonArray list;
  if (value.get(list) != simdjson::SUCCESS) {
    refuse_value(value, "actions", R"(an array such as ["a", "b"])");
  }
  // size() saturates at 2^24 - 1, which is far above the highest limit.
  check_count(list.size(), limits_.actions, "actions");
  if (list.size() == 0) {
    throw Error(
        "actions: the list is empty, which allows nothing; list at least one action, or "
        "leave the field out to use the model's");
  }
  resize_with_spares(actions, list.size(), spare_actions_);
  auto action = actions.begin();
  for (const JsonValue item : list) read_action(item, *action++);
}

void RequestParser::read_action(JsonValue value, Action& action) {
  action.id.clear();
  action.features.clear();
  if (JsonObject fields; value.get(fields) == simdjson::SUCCESS) {
    for (const auto [name, content] : fields) {
      if (name == "id") {
        read_name(content, "actions: id", action.id);
      } else if (name == "features") {
        flattener_.flatten(content, "actions: features", action.features);
      } else {
        refuse_field(name, "an action", "id, features");
      }
    }
    if (action.id.empty()) throw Error(R"(actions: an action has no "id"; give each one an id)");
  } else {
    read_name(value, "actions", action.id);
  }
  action.key = hash(action.id);
}

void RequestParser::read_advice(JsonValue value, std::vector<Suggestion>& advice) {
  JsonObject experts;
  if (value.get(experts) != simdjson::SUCCESS) {
    refuse_value(value, "advice", R"(an object such as {"ranker": "a"})");
  }
  check_count(experts.size(), limits_.named_experts, "named_experts");
  std::size_t count = 0;
  for (const auto [expert, content] : experts) {
    if (content.is_null()) continue;
    if (count == advice.size()) resize_with_spares(advice, count + 1, spare_advice_);
    advice[count].expert = expert;
    read_suggestion(content, advice[count++].shares);
  }
  resize_with_spares(advice, count, spare_advice_);
}

}  // namespace fedbandit
