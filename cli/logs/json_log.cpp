#include <simdjson.h>

#include <array>
#include <utility>

#include "cli/events/csv_rows.h"
#include "cli/logs/logged_events.h"
#include "common/json/request_parser.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

constexpr std::array<std::string_view, 9> kLogFields{"action",  "probability", "reward",
                                                     "status",  "rewards",     "probabilities",
                                                     "experts", "model",       "time"};

std::optional<JsonValue> member_of(JsonObject object, std::string_view name) {
  JsonValue value;
  if (object.at_key(name).get(value) != simdjson::SUCCESS || value.is_null()) return std::nullopt;
  return value;
}

JsonValue required_member(JsonObject object, std::string_view name) {
  if (const auto value = member_of(object, name)) return *value;
  throw Error(std::string(name) + ": missing; a log says which action was taken, and how likely");
}

JsonObject object_in(JsonValue value, std::string_view field) {
  if (!value.is_object()) refuse_value(value, field, "an object");
  return value.get_object().value_unsafe();
}

LoggedEvent::Source source_of(std::optional<JsonValue> status) {
  const std::string_view text =
      status && status->is_string() ? status->get_string().value_unsafe() : "";
  if (text == "pending") return LoggedEvent::Source::pending;
  return text == "defaulted" ? LoggedEvent::Source::defaulted : LoggedEvent::Source::reported;
}

// Each line is either a decide request with its outcome, or Vowpal Wabbit's DSJSON.
class JsonLog final : public LoggedEvents {
 public:
  JsonLog(LineReader lines, const Limits& limits)
      : lines_(std::move(lines)), limits_(limits), requests_(limits), flattener_(limits, "_") {}

  bool next(LoggedEvent& event) override {
    std::optional<std::string_view> line = lines_.next();
    while (line && trimmed(*line).empty()) line = lines_.next();
    if (!line) return false;
    event.line = lines_.number();
    event.model.clear();
    event.reward.reset();
    event.rewards.clear();
    try {
      const JsonObject object = parser_.parse_object(*line);
      member_of(object, "c") ? read_dsjson(object, event) : read_jsonl(object, event);
    } catch (const Error& error) {
      throw lines_.error_at(event.line, error.what());
    }
    return true;
  }

  [[nodiscard]] const LineReader& lines() const override { return lines_; }

 private:
  void read_jsonl(JsonObject object, LoggedEvent& event) {
    read_name(required_member(object, "action"), "action", event.action);
    event.probability = read_number(required_member(object, "probability"), "probability");
    requests_.read_decide(object, kLogFields, event.request);
    event.source = source_of(member_of(object, "status"));
    std::size_t backings = 0;
    for (const auto [name, value] : object) {
      if (value.is_null()) continue;
      if (name == "model") read_name(value, name, event.model);
      if (name == "reward") event.reward = read_number(value, name);
      if (name == "rewards") read_action_values(value, name, event.rewards);
      if (name == "experts") backings = read_backings(object_in(value, name), event.backings);
    }
    event.backings.resize(backings);
  }

  static std::size_t read_backings(JsonObject experts, std::vector<LoggedEvent::Backing>& all) {
    all.resize(experts.size());
    auto backing = all.begin();
    for (const auto [name, value] : experts) {
      backing->expert = name;
      backing->share = read_number(value, "experts");
      if (backing->share < 0 || backing->share > 1) refuse_value(value, "experts", "0 to 1");
      ++backing;
    }
    return all.size();
  }

  void read_dsjson(JsonObject object, LoggedEvent& event) {
    event.backings.clear();
    event.request.id.clear();
    event.request.advice.clear();
    read_vw_context(required_member(object, "c"), event.request);
    const JsonValue index = required_member(object, "_labelIndex");
    if (!index.is_uint64() || index.get_uint64().value_unsafe() >= event.request.actions.size()) {
      refuse_value(index, "_labelIndex", "a position in _multi, from 0");
    }
    event.action = event.request.actions[index.get_uint64().value_unsafe()].id;
    event.probability =
        read_number(required_member(object, "_label_probability"), "_label_probability");
    event.source = source_of(member_of(object, "_status"));
    if (const auto model = member_of(object, "_model")) read_name(*model, "_model", event.model);
    const auto skip = member_of(object, "_skipLearn");
    if (skip && read_bool(*skip, "_skipLearn")) return;
    event.reward = 0 - read_number(required_member(object, "_label_cost"), "_label_cost");
  }

  // An export and Personalizer each wrap the caller's features in one namespace.
  void read_vw_context(JsonValue value, Request& request) {
    const JsonObject context = object_in(value, "c");
    flattener_.begin_request();
    const JsonValue shared = member_of(context, "FromUrl").value_or(value);
    flattener_.flatten(member_of(context, "context").value_or(shared), "c", request.context);

    const JsonValue multi = required_member(context, "_multi");
    if (!multi.is_array()) refuse_value(multi, "_multi", "an array");
    const JsonArray actions = multi.get_array().value_unsafe();
    check_count(actions.size(), limits_.actions, "actions");
    request.actions.resize(actions.size());
    std::size_t position = 0;
    for (const JsonValue item : actions) {
      read_vw_action(item, position, request.actions[position]);
      ++position;
    }
  }

  void read_vw_action(JsonValue value, std::size_t position, Action& action) {
    const JsonObject fields = object_in(value, "_multi");
    if (JsonValue id; fields["i"]["id"].get(id) == simdjson::SUCCESS) {
      read_name(id, "_multi: id", action.id);
      action.features.clear();
      if (const auto own = member_of(fields, "j")) flattener_.flatten(*own, "j", action.features);
    } else {
      action.id = std::to_string(position + 1);
      if (const auto tag = member_of(fields, "_tag")) read_name(*tag, "_tag", action.id);
      flattener_.flatten(value, "_multi", action.features);
    }
    action.key = hash(action.id);
  }

  LineReader lines_;
  Limits limits_;
  JsonParser parser_;
  RequestParser requests_;
  FeatureFlattener flattener_;
};

}  // namespace

std::unique_ptr<LoggedEvents> json_log(LineReader lines, const Limits& limits) {
  return std::make_unique<JsonLog>(std::move(lines), limits);
}

}  // namespace fedbandit
