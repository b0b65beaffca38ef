#include "common/learning/decider.h"

#include <algorithm>
#include <numeric>

#include "common/learning/record.h"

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
  for (std::size_t first = 0; first < queries.size();) {
    const std::size_t left = queries.size() - first;
    const std::size_t size = left == 1 ? 1 : std::min(left, batch_limit());
    ask(queries.subspan(first, size));
    for (std::size_t i = first; i < first + size; ++i) {
      Decision& decision = *decisions[i];
      weigh(*queries[i], i - first, decision);
      const std::span<const double> probabilities = served_probabilities();
      decision.ordinal = knowledge_.totals.own_decisions() + i;
      decision.ticket = tickets[i];
      decision.action = sample(probabilities, decision.ticket);
      decision.probability = probabilities[decision.action];
      record(probabilities, decision);
    }
    first += size;
  }
}

std::span<const Voice> Decider::review(const Query& query, Decision& decision) {
  const Query* const only = &query;
  ask({&only, 1});
  weigh(query, 0, decision);
  decision.ordinal = knowledge_.totals.own_decisions();
  record(served_probabilities(), decision);
  return voices_;
}

// The size of advice is known only once some has been given, so the first query goes alone.
std::size_t Decider::batch_limit() const {
  constexpr std::size_t kAdviceBytes = std::size_t{32} << 20;
  constexpr std::size_t kLargestBatch = 256;
  if (widest_advice_bytes_ == 0) return 1;
  return std::clamp<std::size_t>(kAdviceBytes / widest_advice_bytes_, 1, kLargestBatch);
}

void Decider::ask(std::span<const Query* const> queries) {
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    if (advice_[entry].size() < queries.size()) advice_[entry].resize(queries.size());
    const std::span<Advice> advice(advice_[entry].data(), queries.size());
    for (Advice& each : advice) each.clear();
    knowledge_.advisers[entry].expert().advise(queries, advice);
  }
}

void Decider::weigh(const Query& query, std::size_t position, Decision& decision) {
  Partition& partition = knowledge_.partitions.of(query.context());
  const Outlook& outlook = partition.outlook();
  voices_.clear();
  accounts_.clear();
  weighted_.clear();
  std::size_t bytes = sizeof(Advice);
  for (std::size_t entry = 0; entry < advice_.size(); ++entry) {
    Adviser& adviser = knowledge_.advisers[entry];
    for (const Panel& panel : advice_[entry][position].panels()) {
      Account& account = knowledge_.account(adviser, panel);
      Weights& weights = account.weights(partition.key());
      weights.refresh(outlook, scratch_);
      voices_.push_back({entry, &adviser.expert(), &panel});
      accounts_.push_back(&account);
      weighted_.push_back({&panel, &weights});
      bytes += sizeof(Panel) + std::span(panel.picks).size_bytes() +
               std::span(panel.shares).size_bytes();
    }
  }
  widest_advice_bytes_ = std::max(widest_advice_bytes_, bytes);
  blend_.mix(weighted_, outlook, query.action_count());

  // Plain EXP4 credits a reward's shortfall from 1. That favours whatever is not tried, so it
  // would mislead in shadow mode, where most advice never is.
  const ModelDefinition& model = *knowledge_.definition;
  const bool centred = model.algorithm == Algorithm::exp4_centred || model.mode == Mode::shadow;
  decision.partition = partition.key();
  decision.centre = centred ? outlook.centre : 1;
  decision.envy = outlook.envy;
  decision.damping = outlook.damping;
  decision.disagreement = blend_.disagreement();
}

// The baseline's advice in shadow mode, and otherwise the blend.
std::span<const double> Decider::served_probabilities() {
  const auto found = std::ranges::find_if(
      accounts_, [](const Account* account) { return account->baseline.has_value(); });
  if (found == accounts_.end()) return blend_.probabilities();
  const Panel& panel = *voices_[found - accounts_.begin()].panel;
  const std::size_t member = *(*found)->baseline;
  baseline_shares_.assign(blend_.probabilities().size(), 0);
  if (!panel.picks.empty()) baseline_shares_[panel.picks[member]] = 1;
  for (std::size_t k = 0; k < panel.actions.size(); ++k) {
    baseline_shares_[panel.actions[k]] = panel.shares[k * panel.members + member];
  }
  const double total = std::accumulate(baseline_shares_.begin(), baseline_shares_.end(), 0.0);
  for (double& share : baseline_shares_) share /= total;
  return baseline_shares_;
}

void Decider::record(std::span<const double> probabilities, Decision& decision) const {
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
      blend_.append_support(i, decision.support);
    }
  } else {
    blend_.append_support(decision.action, decision.support);
  }

  AdviceRecord& advice = decision.advice;
  advice.experts = fingerprints_;
  advice.panels.clear();
  advice.names.clear();
  advice.agreed.clear();
  advice.shares.clear();
  advice.actions.clear();
  for (std::size_t i = 0; i < voices_.size(); ++i) {
    record_panel(voices_[i].entry, accounts_[i]->name(), *voices_[i].panel, decision);
  }
}

}  // namespace fedbandit
