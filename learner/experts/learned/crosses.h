#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "learner/experts/expert.h"
#include "learner/experts/learned/encoder.h"
#include "learner/experts/learned/weights.h"

namespace fedbandit::learned {

// The family for any actions: one logistic regression that they all share, on each action's id and
// features, alone and times each feature of the context. A new action is judged by its features,
// and the state does not grow with the number of ids.
class Crosses {
 public:
  explicit Crosses(const StatisticsScope& memory);

  // Writes an optimistic score for each action. `actions` holds their rows, or nothing if none has
  // features.
  void score(const Query& query, const Row& context, std::span<const Row> actions,
             const Outlook& outlook, std::span<float> scores);
  // Returns the score that the action had, without optimism.
  float learn(const TrainingExample& example, const Row& context, const Row& action,
              const Outlook& outlook);
  // Those of the last example.
  [[nodiscard]] std::span<const Term> terms() const { return terms_; }
  void forget(Whose whose);

 private:
  struct Memo {
    std::uint64_t key;
    std::uint64_t query;
    Belief belief;
  };

  // The terms of one table.
  struct Part {
    Weights* table;
    std::size_t first;
    std::size_t count = 0;
  };

  void pair_context(const Row& context);
  Belief judge_features(const Row& action);
  void begin_part(Weights& table, const Outlook& outlook);
  void add_term(Term term);
  void add_terms(std::uint64_t base, const Row& row, float factor = 1);
  [[nodiscard]] std::span<const Term> terms_of(const Part& part) const;
  void list_terms(const TrainingExample& example, const Row& context, const Row& action,
                  const Outlook& outlook);

  Weights contexts_;
  Weights ids_;
  Weights ids_by_context_;
  Weights ids_by_couples_;
  Weights features_;
  Weights features_by_context_;

  // Candidates share most of their features' keys, so each is crossed once for a query.
  std::array<Memo, 256> memos_{};
  std::uint64_t queries_ = 0;
  Row short_context_;
  Row paired_context_;
  Row couples_;
  Row short_action_;
  std::vector<float> variances_;
  std::vector<Term> terms_;
  std::vector<Part> parts_;
};

}  // namespace fedbandit::learned
