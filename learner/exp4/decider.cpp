#include "learner/exp4/decider.h"

#include <algorithm>
#include <numeric>

#include "learner/exp4/record.h"
#include "learner/kernels/threads.h"

namespace fedbandit {

Decider::Decider(ModelState& state) : state_(state), advice_(state.experts.size()) {
  const ModelDefinition& model = *state.definition;
  terms_ = {.learner_fingerprint = model.learner_fingerprint,
            .reward_min = model.reward_min,
            .reward_max = model.reward_max,
            .default_reward = model.default_reward,
            .full_feedback = model.full_feedback,
            .frozen = model.mode == Mode::frozen};
  for (const ExpertState& entry : state.experts) fingerprints_.push_back(entry.fingerprint());
}

void Decider::decide(std::span<const Query* const> queries,
                     std::span<const std::uint64_t> random_bits,
                     std::span<Decision* const> decisions) {
  for (std::size_t i = 0; i < queries.size(); ++i) {
    decisions[i]->ordinal = state_.totals.own_decisions() + i;
    decisions[i]->random_bits = random_bits[i];
  }
  for (std::size_t first = 0; first < queries.size();) {
    const std::size_t left = queries.size() - first;
    const std::size_t size = left == 1 ? 1 : std::min(left, batch_limit());
    decide_batch(queries.subspan(first, size), decisions.subspan(first, size));
    first += size;
  }
}

void Decider::decide_batch(std::span<const Query* const> queries,
                           std::span<Decision* const> decisions) {
  constexpr double kNanosecondsPerNumber = 0.5;
  ask(queries);
  for (std::size_t i = 0; i < queries.size(); ++i) gather(*queries[i], i, *decisions[i]);
  const double nanoseconds = kNanosecondsPerNumber * static_cast<double>(scratches_[0].size);
  parallel_for(queries.size(), nanoseconds, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      Decision& decision = *decisions[i];
      const std::span<const double> probabilities = scratches_[i].mix(queries[i]->action_count());
      decision.action = sample(probabilities, decision.random_bits);
      decision.probability = probabilities[decision.action];
      record(scratches_[i], probabilities, decision);
    }
  });
}

std::span<const GroupAdvice> Decider::review(const Query& query, Decision& decision) {
  const Query* const only = &query;
  ask({&only, 1});
  gather(query, 0, decision);
  decision.ordinal = state_.totals.own_decisions();
  DecisionScratch& scratch = scratches_[0];
  record(scratch, scratch.mix(query.action_count()), decision);
  return scratch.advice;
}

// The size of advice is known only once some has been given, so the first query goes alone.
std::size_t Decider::batch_limit() const {
  constexpr std::size_t kAdviceBytes = std::size_t{32} << 20;
  constexpr std::size_t kLargestBatch = 256;
  if (widest_advice_bytes_ == 0) return 1;
  return std::clamp<std::size_t>(kAdviceBytes / widest_advice_bytes_, 1, kLargestBatch);
}

void Decider::ask(std::span<const Query* const> queries) {
  if (scratches_.size() < queries.size()) scratches_.resize(queries.size());
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    if (advice_[entry].size() < queries.size()) advice_[entry].resize(queries.size());
    const std::span<Advice> advice(advice_[entry].data(), queries.size());
    for (Advice& each : advice) each.clear();
    state_.experts[entry].expert().advise(queries, advice);
  }
}

void Decider::gather(const Query& query, std::size_t position, Decision& decision) {
  Partition& partition = state_.partitions.of(query.context());
  const PolicyParameters& parameters = partition.parameters();
  DecisionScratch& scratch = scratches_[position];
  scratch.parameters = &parameters;
  scratch.advice.clear();
  scratch.group_states.clear();
  scratch.weighted.clear();
  scratch.size = 0;
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    ExpertState& expert = state_.experts[entry];
    for (const ExpertGroup& group : advice_[entry][position].groups()) {
      GroupState& group_state = state_.group_state(expert, group);
      GroupWeights& weights = group_state.weights(partition.key());
      weights.refresh(parameters, refresh_scratch_);
      scratch.advice.push_back({entry, &expert.expert(), &group});
      scratch.group_states.push_back(&group_state);
      scratch.weighted.push_back({&group, &weights});
      scratch.size += group.picks.size() + group.shares.size();
    }
  }
  const std::size_t bytes =
      sizeof(Advice) + scratch.advice.size() * sizeof(ExpertGroup) + scratch.size * sizeof(float);
  widest_advice_bytes_ = std::max(widest_advice_bytes_, bytes);

  // Plain EXP4 credits a reward's shortfall from 1. That favours whatever is not tried, so it
  // would mislead in shadow mode, where most advice never is.
  const ModelDefinition& model = *state_.definition;
  const bool centred = model.algorithm == Algorithm::exp4_centred || model.mode == Mode::shadow;
  decision.partition = partition.key();
  decision.reward_baseline = centred ? parameters.reward_baseline : 1;
  decision.baseline_gap = parameters.baseline_gap;
  decision.implicit_exploration = parameters.implicit_exploration;
}

// The baseline's advice in shadow mode, and otherwise the mixture.
std::span<const double> Decider::DecisionScratch::mix(std::size_t actions) {
  mixture.mix(weighted, *parameters, actions);
  const auto found = std::ranges::find_if(group_states, [](const GroupState* group_state) {
    return group_state->baseline.has_value();
  });
  if (found == group_states.end()) return mixture.probabilities();
  const ExpertGroup& group = *advice[found - group_states.begin()].group;
  const std::size_t member = *(*found)->baseline;
  baseline_shares.assign(actions, 0);
  if (!group.picks.empty()) baseline_shares[group.picks[member]] = 1;
  for (std::size_t k = 0; k < group.actions.size(); ++k) {
    baseline_shares[group.actions[k]] = group.shares[k * group.members + member];
  }
  const double total = std::accumulate(baseline_shares.begin(), baseline_shares.end(), 0.0);
  for (double& share : baseline_shares) share /= total;
  return baseline_shares;
}

void Decider::record(const DecisionScratch& scratch, std::span<const double> probabilities,
                     Decision& decision) const {
  decision.disagreement = scratch.mixture.disagreement();
  decision.terms = terms_;
  decision.probabilities.resize(probabilities.size());
  float* const logged = decision.probabilities.data();
#pragma omp simd
  for (std::size_t i = 0; i < probabilities.size(); ++i) {
    logged[i] = static_cast<float>(probabilities[i]);
  }

  decision.support.clear();
  if (terms_.full_feedback) {
    for (std::size_t i = 0; i < probabilities.size(); ++i) {
      scratch.mixture.append_support(i, decision.support);
    }
  } else {
    scratch.mixture.append_support(decision.action, decision.support);
  }

  AdviceRecord& advice = decision.advice;
  advice.experts = fingerprints_;
  advice.groups.clear();
  advice.names.clear();
  advice.agreed.clear();
  advice.shares.clear();
  advice.actions.clear();
  for (std::size_t i = 0; i < scratch.advice.size(); ++i) {
    record_group(scratch.advice[i].entry, scratch.group_states[i]->name(), *scratch.advice[i].group,
                 decision);
  }
}

}  // namespace fedbandit
