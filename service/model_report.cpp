#include "service/model_report.h"

#include <algorithm>

#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

void write_estimate(JsonWriter& json, const Interval& interval, const Estimate& basis) {
  json.begin_object().field("value", interval.value);
  json.field("low", interval.low).field("high", interval.high);
  json.field("effective_samples", basis.effective_samples);
  json.field("reliability", name_of(basis.reliability)).end_object();
}

void write_expert(JsonWriter& json, const ExpertSummary& expert, const ModelSummary& model) {
  json.begin_object().field("name", expert.name).field("weight", expert.weight);
  write_estimate(json.key("estimate"), expert.estimate.reward, expert.estimate);
  if (expert.lift) {
    // A difference is only as sound as the weaker of its two sides.
    write_estimate(json.key("lift"), *expert.lift,
                   std::ranges::max(expert.estimate, *model.lift, {}, &Estimate::reliability));
  }
  json.end_object();
}

}  // namespace

std::string model_report(const Model& model, std::size_t most_experts) {
  const ModelDefinition& definition = *model.definition();
  const ModelSummary summary = model.summary(most_experts);
  std::string body;
  JsonWriter json(body);
  json.begin_object().field("name", definition.name());
  json.field("mode", kModeNames.at(static_cast<std::size_t>(definition.mode)));
  json.field("decisions", summary.decisions).field("rewards", summary.rewards);
  json.field("late_rewards", summary.late_rewards).field("mean_reward", summary.mean_reward);
  json.field("disagreement", summary.disagreement).field("regret_bound", summary.regret_bound);
  json.key("reward_range").begin_array();
  json.value(definition.reward_min).value(definition.reward_max).end_array();
  if (!definition.baseline.empty()) json.field("baseline", definition.baseline);
  if (summary.lift) write_estimate(json.key("lift"), summary.lift->reward, *summary.lift);

  json.field("expert_count", summary.expert_count).key("experts").begin_array();
  for (const ExpertSummary& expert : summary.experts) write_expert(json, expert, summary);
  json.end_array().key("actions").begin_array();
  for (const ActionSummary& action : summary.actions) {
    json.begin_object().field("id", action.id).field("decisions", action.decisions).end_object();
  }
  json.end_array().field("other_actions", summary.other_actions);
  json.field("definition", definition.source.toml).end_object();
  return body;
}

}  // namespace fedbandit
