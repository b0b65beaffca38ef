#include "learner/exp4/model.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

#include "common/base/error.h"
#include "learner/exp4/decider.h"
#include "learner/exp4/knowledge.h"
#include "learner/exp4/learner.h"

namespace fedbandit {

namespace {

bool baseline_advises(const Knowledge& knowledge, const Query& query) {
  const Query* const batch = &query;
  return std::ranges::any_of(knowledge.advisers, [&](const Adviser& adviser) {
    Advice advice;
    adviser.expert().advise({&batch, 1}, {&advice, 1});
    return std::ranges::any_of(advice.panels(), [&](const Panel& panel) {
      return adviser.baseline_in(panel.name, panel.members).has_value();
    });
  });
}

}  // namespace

struct Model::Parts {
  Parts(Definition definition, LocalTally& tally, const Limits& limits)
      : knowledge(std::move(definition), tally, limits) {}

  Knowledge knowledge;
  Decider decider{knowledge};
  Learner learner{knowledge};
};

Model::Model(Definition definition, LocalTally& tally, const Limits& limits)
    : parts_(std::make_unique<Parts>(std::move(definition), tally, limits)) {}

Model::~Model() = default;

const Definition& Model::definition() const { return parts_->knowledge.definition; }

void Model::prepare(const Request& request, Query& query) const {
  const Knowledge& knowledge = parts_->knowledge;
  query.resolve(request, knowledge.definition->actions, knowledge.limits);
  for (const Adviser& adviser : knowledge.advisers) adviser.expert().check(query);
  if (knowledge.definition->mode == Mode::shadow && !baseline_advises(knowledge, query)) {
    throw Error("advice: shadow mode answers only as its baseline " +
                quote(knowledge.definition->baseline) +
                " does, and that has no advice among these actions; send some, or give its rule a "
                "fallback");
  }
}

void Model::decide(std::span<const Query* const> queries, std::span<const std::uint64_t> tickets,
                   std::span<Decision* const> decisions) {
  parts_->decider.decide(queries, tickets, decisions);
}

std::span<const Voice> Model::review(const Query& query, ActionIndex action, double probability,
                                     std::uint64_t ticket, Decision& decision) {
  if (std::isnan(probability) || probability <= 0 || probability > 1) {
    throw Error(std::format("probability is {}; it must be above 0 and at most 1", probability));
  }
  decision.action = action;
  decision.probability = probability;
  decision.ticket = ticket;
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

void Model::count_late() { parts_->knowledge.totals.count_late(); }

std::uint64_t Model::decisions() const { return parts_->knowledge.totals.decisions(); }

ModelSummary Model::summary(std::size_t most_experts) const {
  return summarise(parts_->knowledge, most_experts);
}

BlockNames Model::idle_names(NameUse& use) const { return find_idle_names(parts_->knowledge, use); }

}  // namespace fedbandit
