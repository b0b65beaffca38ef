#pragma once

#include <span>
#include <vector>

#include "learner/exp4/decision.h"
#include "learner/exp4/model_state.h"
#include "learner/exp4/outcome.h"

namespace fedbandit {

// The half of a Model that adds to the sums. It reads nothing of the present weights, so neither
// the order of rewards nor their delay changes what they add.
class Learner {
 public:
  explicit Learner(ModelState& state) : state_(state) {}

  // Whether the sums that the decision was made for still exist.
  [[nodiscard]] bool accepts(const Decision& decision) const {
    return decision.terms.learner_fingerprint == state_.definition->learner_fingerprint;
  }

  void count_decision(const Query& query, const Decision& decision);
  // Adds a change to what is known of the chosen action.
  void add(const Query& query, const Decision& decision, const Outcome& change, bool reported);
  // Takes out the outcome that was `counted` and adds that of the checked feedback.
  void replace(const Query& query, const Decision& decision, const Outcome& counted,
               const Feedback& feedback);

 private:
  void add_every(const Query& query, const Decision& decision);
  void learn_moments(const Decision& decision, const Outcome& change,
                     std::span<const double> support, std::span<const double> gains);
  [[nodiscard]] std::uint64_t decisions_since(const Decision& decision) const;
  void teach(const Decision& decision, const TrainingExample& example);
  template <class Visit>
  void for_each_group_state(const Decision& decision, Visit&& visit);

  ModelState& state_;
  std::vector<double> rewards_;  // Of every action, with full feedback.
  std::vector<double> scratch_;
};

}  // namespace fedbandit
