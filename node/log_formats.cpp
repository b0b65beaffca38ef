#include "node/log_formats.h"

#include <array>
#include <cmath>

#include "common/base/time_text.h"
#include "common/json/request_writer.h"
#include "learner/exp4/record.h"

namespace fedbandit {
namespace {

std::string_view fate_name(Fate fate) {
  constexpr std::array kNames{"rewarded",   "pending",   "defaulted",
                              "unrewarded", "cancelled", "inactive"};
  return kNames.at(static_cast<std::size_t>(fate));
}

// What each expert gave the chosen action. Banks are left out: they would dwarf the rest.
void write_backing(JsonWriter& json, const Decision& decision) {
  json.begin_object();
  for_each_group(decision, [&](const RecordedGroup& group) {
    if (group.members != 1) return;
    double backing = 0;
    group.for_each_supporter(decision.action, [&](std::size_t, double share) { backing += share; });
    json.field(group.name, static_cast<float>(backing));
  });
  json.end_object();
}

// Vowpal Wabbit takes a name that starts with '_' for an instruction.
JsonWriter& vw_key(JsonWriter& json, std::string_view name) {
  return name.starts_with('_') ? json.key("." + std::string(name)) : json.key(name);
}

// It has no arrays of text, but takes a repeated name.
void write_vw_features(JsonWriter& json, const Features& features) {
  json.begin_object();
  features.for_each_number([&](std::string_view name, std::span<const double> values) {
    if (values.size() != 1) {
      vw_key(json, name).begin_array();
      // There, 0 means absent, whereas a null would shift the positions after it.
      for (const double value : values) json.value(std::isnan(value) ? 0 : value);
      json.end_array();
    } else if (!std::isnan(values.front())) {
      vw_key(json, name).value(values.front());
    }
  });
  features.for_each_category(
      [&](std::string_view name, std::string_view value) { vw_key(json, name).value(value); });
  json.end_object();
}

void write_vw_context(JsonWriter& json, const Query& query) {
  write_vw_features(json.begin_object().key("context"), query.context());
  json.key("_multi").begin_array();
  for (std::size_t i = 0; i < query.action_count(); ++i) {
    const Action& action = query.action(i);
    json.begin_object().key("i").begin_object().field("id", action.id).end_object();
    if (!action.features.empty()) write_vw_features(json.key("j"), action.features);
    json.end_object();
  }
  json.end_array().end_object();
}

template <class ValueOf>
void write_chosen_first(JsonWriter& json, const Call& call, ValueOf value_of) {
  const std::size_t chosen = call.decision.action;
  json.begin_array().value(value_of(chosen));
  for (std::size_t i = 0; i < call.query.action_count(); ++i) {
    if (i != chosen) json.value(value_of(i));
  }
  json.end_array();
}

}  // namespace

void append_jsonl(const JoinedDecision& joined, std::string& out) {
  const Call& call = joined.call;
  JsonWriter json(out);
  json.begin_object().field("time", time_text(joined.time)).field("model", call.model);
  json.field("id", call.request.id);
  write_features(json.key("context"), call.request.context);
  json.key("actions").begin_array();
  for (std::size_t i = 0; i < call.query.action_count(); ++i) {
    write_action(json, call.query.action(i));
  }
  json.end_array().key("probabilities").begin_array();
  for (const float probability : call.decision.probabilities) json.value(probability);
  write_advice(json.end_array().key("advice"), call.request.advice);
  write_backing(json.key("experts"), call.decision);
  json.field("action", call.action()).field("probability", call.decision.probability);
  json.field("status", fate_name(joined.fate)).field("reward", joined.reward.value_or(NAN));
  if (!call.feedback.rewards.empty()) {
    write_action_values(json.key("rewards"), call.feedback.rewards);
  }
  json.end_object();
  out += '\n';
}

void append_dsjson(const JoinedDecision& joined, std::string& out) {
  if (!joined.reward) return;
  const Call& call = joined.call;
  const Decision& decision = call.decision;
  JsonWriter json(out);
  json.begin_object().field("_label_cost", 0 - *joined.reward);
  json.field("_label_probability", decision.probability);
  json.field("_label_Action", decision.action + 1).field("_labelIndex", decision.action);
  json.field("_model", call.model).field("_status", fate_name(joined.fate));
  json.field("Timestamp", time_text(joined.time)).field("Version", "1");
  json.field("EventId", call.request.id);
  write_chosen_first(json.key("a"), call, [](std::size_t i) { return i + 1; });
  write_vw_context(json.key("c"), call.query);
  write_chosen_first(json.key("p"), call, [&](std::size_t i) { return decision.probabilities[i]; });
  json.end_object();
  out += '\n';
}

}  // namespace fedbandit
