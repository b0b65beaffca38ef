#include "learner/exp4/decider.h"

#include <algorithm>
#include <numeric>

#include "learner/exp4/record.h"
#include "learner/kernels/threads.h"

namespace fedbandit {

Decider::Decider(Knowledge& knowledge) : knowledge_(knowledge), advice_(knowledge.advisers.size()) {
  const ModelDefinition& model = *knowledge.definition;
  terms_ = {.learner_fingerprint = model.learner_fingerprint,
            .reward_min = model.reward_min,
            .reward_max = model.reward_max,
            .default_reward = model.default_reward,
            .full_feedback = model.full_feedback,
            .frozen = model.mode == Mode::frozen};
  for (const Adviser& adviser : knowledge.advisers) fingerprints_.push_back(adviser.fingerprint());
}

void Decider::decide(std::span<const Query* const> queries, std::span<const std::uint64_t> tickets,
                     std::span<Decision* const> decisions) {
  for (std::size_t i = 0; i < queries.size(); ++i) {
    decisions[i]->ordinal = knowledge_.totals.own_decisions() + i;
    decisions[i]->ticket = tickets[i];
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
  for (std::size_t i = 0; i < queries.size(); ++i) hear(*queries[i], i, *decisions[i]);
  const double nanoseconds = kNanosecondsPerNumber * static_cast<double>(hearings_[0].size);
  parallel_for(queries.size(), nanoseconds, [&](std::size_t first, std::size_t last) {
    for (std::size_t i = first; i < last; ++i) {
      Decision& decision = *decisions[i];
      const std::span<const double> probabilities = hearings_[i].mix(queries[i]->action_count());
      decision.action = sample(probabilities, decision.ticket);
      decision.probability = probabilities[decision.action];
      record(hearings_[i], probabilities, decision);
    }
  });
}

std::span<const Voice> Decider::review(const Query& query, Decision& decision) {
  const Query* const only = &query;
  ask({&only, 1});
  hear(query, 0, decision);
  decision.ordinal = knowledge_.totals.own_decisions();
  Hearing& hearing = hearings_[0];
  record(hearing, hearing.mix(query.action_count()), decision);
  return hearing.voices;
}

// The size of advice is known only once some has been given, so the first query goes alone.
std::size_t Decider::batch_limit() const {
  constexpr std::size_t kAdviceBytes = std::size_t{32} << 20;
  constexpr std::size_t kLargestBatch = 256;
  if (widest_advice_bytes_ == 0) return 1;
  return std::clamp<std::size_t>(kAdviceBytes / widest_advice_bytes_, 1, kLargestBatch);
}

void Decider::ask(std::span<const Query* const> queries) {
  if (hearings_.size() < queries.size()) hearings_.resize(queries.size());
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    if (advice_[entry].size() < queries.size()) advice_[entry].resize(queries.size());
    const std::span<Advice> advice(advice_[entry].data(), queries.size());
    for (Advice& each : advice) each.clear();
    knowledge_.advisers[entry].expert().advise(queries, advice);
  }
}

void Decider::hear(const Query& query, std::size_t position, Decision& decision) {
  Partition& partition = knowledge_.partitions.of(query.context());
  const Outlook& outlook = partition.outlook();
  Hearing& hearing = hearings_[position];
  hearing.outlook = &outlook;
  hearing.voices.clear();
  hearing.accounts.clear();
  hearing.weighted.clear();
  hearing.size = 0;
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    Adviser& adviser = knowledge_.advisers[entry];
    for (const Panel& panel : advice_[entry][position].panels()) {
      Account& account = knowledge_.account(adviser, panel);
      Weights& weights = account.weights(partition.key());
      weights.refresh(outlook, scratch_);
      hearing.voices.push_back({entry, &adviser.expert(), &panel});
      hearing.accounts.push_back(&account);
      hearing.weighted.push_back({&panel, &weights});
      hearing.size += panel.picks.size() + panel.shares.size();
    }
  }
  const std::size_t bytes =
      sizeof(Advice) + hearing.voices.size() * sizeof(Panel) + hearing.size * sizeof(float);
  widest_advice_bytes_ = std::max(widest_advice_bytes_, bytes);

  // Plain EXP4 credits a reward's shortfall from 1. That favours whatever is not tried, so it
  // would mislead in shadow mode, where most advice never is.
  const ModelDefinition& model = *knowledge_.definition;
  const bool centred = model.algorithm == Algorithm::exp4_centred || model.mode == Mode::shadow;
  decision.partition = partition.key();
  decision.centre = centred ? outlook.centre : 1;
  decision.envy = outlook.envy;
  decision.damping = outlook.damping;
}

// The baseline's advice in shadow mode, and otherwise the blend.
std::span<const double> Decider::Hearing::mix(std::size_t actions) {
  blend.mix(weighted, *outlook, actions);
  const auto found = std::ranges::find_if(
      accounts, [](const Account* account) { return account->baseline.has_value(); });
  if (found == accounts.end()) return blend.probabilities();
  const Panel& panel = *voices[found - accounts.begin()].panel;
  const std::size_t member = *(*found)->baseline;
  baseline_shares.assign(actions, 0);
  if (!panel.picks.empty()) baseline_shares[panel.picks[member]] = 1;
  for (std::size_t k = 0; k < panel.actions.size(); ++k) {
    baseline_shares[panel.actions[k]] = panel.shares[k * panel.members + member];
  }
  const double total = std::accumulate(baseline_shares.begin(), baseline_shares.end(), 0.0);
  for (double& share : baseline_shares) share /= total;
  return baseline_shares;
}

void Decider::record(const Hearing& hearing, std::span<const double> probabilities,
                     Decision& decision) const {
  decision.disagreement = hearing.blend.disagreement();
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
      hearing.blend.append_support(i, decision.support);
    }
  } else {
    hearing.blend.append_support(decision.action, decision.support);
  }

  AdviceRecord& advice = decision.advice;
  advice.experts = fingerprints_;
  advice.panels.clear();
  advice.names.clear();
  advice.agreed.clear();
  advice.shares.clear();
  advice.actions.clear();
  for (std::size_t i = 0; i < hearing.voices.size(); ++i) {
    record_panel(hearing.voices[i].entry, hearing.accounts[i]->name(), *hearing.voices[i].panel,
                 decision);
  }
}

}  // namespace fedbandit
