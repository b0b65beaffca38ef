#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learner/exp4/decision.h"
#include "learner/exp4/group_advice.h"
#include "learner/exp4/mixture.h"
#include "learner/exp4/model_state.h"

namespace fedbandit {

// The half of a Model that answers: ask the experts, mix, draw, record. See Model for the rules.
class Decider {
 public:
  explicit Decider(ModelState& state);

  void decide(std::span<const Query* const> queries, std::span<const std::uint64_t> random_bits,
              std::span<Decision* const> decisions);
  std::span<const GroupAdvice> review(const Query& query, Decision& decision);

 private:
  // What one query is answered from. It shares nothing that is written while that is done.
  struct DecisionScratch {
    const PolicyParameters* parameters = nullptr;
    // The groups that advise, in the same order in all three.
    std::vector<GroupAdvice> advice;
    std::vector<const GroupState*> group_states;
    std::vector<WeightedGroup> weighted;
    std::size_t size = 0;  // How many numbers their advice has.

    Mixture mixture;
    std::vector<double> baseline_shares;

    std::span<const double> mix(std::size_t actions);
  };

  [[nodiscard]] std::size_t batch_limit() const;
  void ask(std::span<const Query* const> queries);
  void decide_batch(std::span<const Query* const> queries, std::span<Decision* const> decisions);
  void gather(const Query& query, std::size_t position, Decision& decision);
  void record(const DecisionScratch& scratch, std::span<const double> probabilities,
              Decision& decision) const;

  ModelState& state_;
  Terms terms_;
  std::vector<std::uint64_t> fingerprints_;
  std::vector<std::vector<Advice>> advice_;  // By expert, then by query.
  std::size_t widest_advice_bytes_ = 0;
  std::vector<DecisionScratch> scratches_;  // By query.
  GroupWeights::Scratch refresh_scratch_;
};

}  // namespace fedbandit
