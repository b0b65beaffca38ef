#include "learner/exp4/model.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "common/base/error.h"
#include "learner/exp4/decider.h"
#include "learner/exp4/learner.h"
#include "learner/exp4/model_state.h"

namespace fedbandit {

namespace {

bool baseline_advises(const ModelState& state, const Query& query) {
  const Query* const batch = &query;
  return std::ranges::any_of(state.experts, [&](const ExpertState& entry) {
    Advice advice;
    entry.expert().advise({&batch, 1}, {&advice, 1});
    return std::ranges::any_of(advice.groups(), [&](const ExpertGroup& group) {
      return entry.baseline_in(group.name, group.members).has_value();
    });
  });
}

}  // namespace

struct Model::Parts {
  Parts(Definition definition, LocalStatistics& statistics, const Limits& limits)
      : state(std::move(definition), statistics, limits) {}

  ModelState state;
  Decider decider{state};
  Learner learner{state};
};

Model::Model(Definition definition, LocalStatistics& statistics, const Limits& limits)
    : parts_(std::make_unique<Parts>(std::move(definition), statistics, limits)) {}

Model::~Model() = default;

const Definition& Model::definition() const { return parts_->state.definition; }

void Model::prepare(const Request& request, Query& query) const {
  const ModelState& state = parts_->state;
  query.resolve(request, state.definition->actions, state.limits);
  for (const ExpertState& entry : state.experts) entry.expert().check(query);
  if (state.definition->mode == Mode::shadow && !baseline_advises(state, query)) {
    throw Error("advice: shadow mode answers only as its baseline " +
                quote(state.definition->baseline) +
                " does, and that has no advice among these actions; send some, or give its rule a "
                "fallback");
  }
}

void Model::decide(std::span<const Query* const> queries,
                   std::span<const std::uint64_t> random_bits,
                   std::span<Decision* const> decisions) {
  parts_->decider.decide(queries, random_bits, decisions);
}

std::span<const GroupAdvice> Model::review(const Query& query, ActionIndex action,
                                           double probability, std::uint64_t random_bits,
                                           Decision& decision) {
  if (std::isnan(probability) || probability <= 0 || probability > 1) {
    throw Error(std::format("probability is {}; it must be above 0 and at most 1", probability));
  }
  decision.action = action;
  decision.probability = probability;
  decision.random_bits = random_bits;
  return parts_->decider.review(query, decision);
}

void Model::count(const Query& query, const Decision& decision) {
  if (!parts_->learner.accepts(decision)) return;
  parts_->learner.count_decision(query, decision);
  parts_->learner.add(query, decision, assumed_outcome(decision), false);
}

void Model::settle(const Query& query, const Decision& decision, const Feedback& feedback) {
  check_feedback(query, decision, feedback);
  if (!parts_->learner.accepts(decision)) return;
  parts_->learner.replace(query, decision, assumed_outcome(decision), feedback);
}

void Model::count_settled(const Query& query, const Decision& decision, const Feedback& feedback) {
  check_feedback(query, decision, feedback);
  if (!parts_->learner.accepts(decision)) return;
  parts_->learner.count_decision(query, decision);
  parts_->learner.replace(query, decision, {}, feedback);
}

void Model::count_late() { parts_->state.totals.count_late(); }

std::uint64_t Model::decisions() const { return parts_->state.totals.decisions(); }

ModelSummary Model::summary(std::size_t most_experts) const {
  return summarise(parts_->state, most_experts);
}

BlockNames Model::idle_names(NameUse& use) const { return find_idle_names(parts_->state, use); }

}  // namespace fedbandit
