#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/learning/blend.h"
#include "common/learning/decision.h"
#include "common/learning/knowledge.h"
#include "common/learning/voice.h"

namespace fedbandit {

// The half of a Model that answers: ask the experts, blend, draw, record. See Model for the rules.
class Decider {
 public:
  explicit Decider(Knowledge& knowledge);

  void decide(std::span<const Query* const> queries, std::span<const std::uint64_t> tickets,
              std::span<Decision* const> decisions);
  std::span<const Voice> review(const Query& query, Decision& decision);

 private:
  [[nodiscard]] std::size_t batch_limit() const;
  void ask(std::span<const Query* const> queries);
  void weigh(const Query& query, std::size_t position, Decision& decision);
  std::span<const double> served_probabilities();
  void record(std::span<const double> probabilities, Decision& decision) const;

  Knowledge& knowledge_;
  Terms terms_;
  std::vector<std::uint64_t> fingerprints_;
  std::vector<std::vector<Advice>> advice_;  // By adviser, then by query.
  std::size_t widest_advice_bytes_ = 0;

  // The panels that advise on the present query, in the same order in all three.
  std::vector<Voice> voices_;
  std::vector<const Account*> accounts_;
  std::vector<WeightedPanel> weighted_;

  Weights::Scratch scratch_;
  Blend blend_;
  std::vector<double> baseline_shares_;
};

}  // namespace fedbandit
