#pragma once

#include <span>
#include <string_view>

#include "learner/exp4/outcome.h"
#include "learner/exp4/record.h"
#include "learner/exp4/summary.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// Sums over rewards r with importance weights w, from which a mean and its interval follow.
struct WeightedRewards {
  double w = 0;
  double wr = 0;
  double ww = 0;
  double wwr = 0;
  double wwrr = 0;
};

// The self-normalised estimate of the mean of rewards in [0, 1]. `events` is what the weights would
// sum to, on average, if every action had had a chance.
Estimate estimate_reward(const WeightedRewards& sums, double events);

// The first less the second. They are taken to be independent, which errs on the wide side since
// both rest on the same rewards.
Interval difference(const Interval& first, const Interval& second);

// Self-normalised inverse propensity scoring (SNIPS): sum(w r) / sum(w), where w is a member's
// share of the chosen action over that action's probability.
//
// What each member of one group would have earned, over all partitions. The sum holds the
// WeightedRewards of each member, and then those of the decisions as they were served.
class SnipsAccumulator {
 public:
  static constexpr std::size_t kWidth = sizeof(WeightedRewards) / sizeof(double);

  static constexpr std::size_t size_for(std::size_t members) { return (members + 1) * kWidth; }
  static constexpr std::size_t members_in(std::size_t size) {
    return size % kWidth == 0 && size > 0 ? size / kWidth - 1 : 0;
  }
  // The cluster view of one member, or of the served decisions if `member` is one past the last.
  static WeightedRewards read(const Sum& sum, std::size_t member);

  SnipsAccumulator(LocalSection& section, std::string_view name, std::size_t members);

  void add(const RecordedGroup& group, const Decision& decision, const Outcome& change);
  // With full feedback, where nothing need be estimated. `earned` is working memory.
  void add_every(const RecordedGroup& group, const Decision& decision,
                 std::span<const double> rewards, std::vector<double>& earned);

 private:
  std::span<double> open();
  void publish_if_due();

  Sum& sum_;
  // A bank's sums are five times the size of its weights and no decision waits for them, so they
  // gather here and join the sum, and thus a merge, only now and then. Null for a small group.
  LocalCache* unpublished_;
};

}  // namespace fedbandit
