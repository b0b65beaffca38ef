#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learner/exp4/blend.h"
#include "learner/exp4/decision.h"
#include "learner/exp4/knowledge.h"
#include "learner/exp4/voice.h"

namespace fedbandit {

// The half of a Model that answers: ask the experts, blend, draw, record. See Model for the rules.
class Decider {
 public:
  explicit Decider(Knowledge& knowledge);

  void decide(std::span<const Query* const> queries, std::span<const std::uint64_t> tickets,
              std::span<Decision* const> decisions);
  std::span<const Voice> review(const Query& query, Decision& decision);

 private:
  // What one query is answered from. It shares nothing that is written while that is done.
  struct Hearing {
    const Outlook* outlook = nullptr;
    // The panels that advise, in the same order in all three.
    std::vector<Voice> voices;
    std::vector<const Account*> accounts;
    std::vector<WeightedPanel> weighted;
    std::size_t size = 0;  // How many numbers their advice has.

    Blend blend;
    std::vector<double> baseline_shares;

    std::span<const double> mix(std::size_t actions);
  };

  [[nodiscard]] std::size_t batch_limit() const;
  void ask(std::span<const Query* const> queries);
  void decide_batch(std::span<const Query* const> queries, std::span<Decision* const> decisions);
  void hear(const Query& query, std::size_t position, Decision& decision);
  void record(const Hearing& hearing, std::span<const double> probabilities,
              Decision& decision) const;

  Knowledge& knowledge_;
  Terms terms_;
  std::vector<std::uint64_t> fingerprints_;
  std::vector<std::vector<Advice>> advice_;  // By adviser, then by query.
  std::size_t widest_advice_bytes_ = 0;
  std::vector<Hearing> hearings_;  // By query.
  Weights::Scratch scratch_;
};

}  // namespace fedbandit
