#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "common/config/limits.h"
#include "learner/definition/definition.h"
#include "learner/exp4/decision.h"
#include "learner/exp4/group_advice.h"
#include "learner/exp4/idle_names.h"
#include "learner/exp4/summary.h"
#include "learner/request/query.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// EXP4 over one definition's experts. All its state is in the statistics, which must outlive it and
// which merges may change between calls. It has no clock, no I/O and no randomness of its own.
class Model {
 public:
  Model(Definition definition, LocalStatistics& statistics, const Limits& limits = {});
  ~Model();

  [[nodiscard]] const Definition& definition() const;

  // Throws Error if the request cannot be decided. The query points into the request.
  void prepare(const Request& request, Query& query) const;

  // Answers prepared queries with the same weights, each from its own random bits. Adds to no
  // sum.
  void decide(std::span<const Query* const> queries, std::span<const std::uint64_t> random_bits,
              std::span<Decision* const> decisions);

  // Makes the decision that a log describes, so that it can be learnt from like any other. Its
  // `probabilities` are those that this model would have drawn from. The advice that is returned is
  // valid until the next review() or decide(). Throws Error unless the probability is in (0, 1].
  std::span<const GroupAdvice> review(const Query& query, ActionIndex action, double probability,
                                      std::uint64_t random_bits, Decision& decision);

  // Counts a decision at once, with the default reward if there is one.
  void count(const Query& query, const Decision& decision);
  // Replaces what count() assumed. Throws Error, having changed nothing, if the feedback does not
  // fit the definition that made the decision. check_feedback() tells that beforehand.
  void settle(const Query& query, const Decision& decision, const Feedback& feedback);
  // The same as count() and then settle(), with half the work.
  void count_settled(const Query& query, const Decision& decision, const Feedback& feedback);
  // Counts a reward that came too late to be learnt.
  void count_late();

  // How many decisions the cluster view holds. Cheap, unlike summary().
  [[nodiscard]] std::uint64_t decisions() const;
  // Lists only the heaviest `most_experts`, and the baseline.
  [[nodiscard]] ModelSummary summary(std::size_t most_experts = SIZE_MAX) const;
  // As find_idle_names().
  [[nodiscard]] BlockNames idle_names(NameUse& use) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace fedbandit
