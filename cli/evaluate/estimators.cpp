#include "cli/evaluate/estimators.h"

#include <algorithm>
#include <cmath>

namespace fedbandit {
namespace {

struct SummedTerms {
  double count;
  double sum;
  double squares;
};

// The same sums, had each reward been scaled to [0, 1].
WeightedRewards to_unit_range(const WeightedRewards& sums, RewardRange range) {
  const double least = range.least;
  const double width = range.most - least;
  return {.w = sums.w,
          .wr = (sums.wr - least * sums.w) / width,
          .ww = sums.ww,
          .wwr = (sums.wwr - least * sums.ww) / width,
          .wwrr = (sums.wwrr - 2 * least * sums.wwr + least * least * sums.ww) / (width * width)};
}

Interval from_unit_range(const Interval& unit, RewardRange range) {
  const auto unscaled = [&](double share) {
    return range.least + share * (range.most - range.least);
  };
  return {unscaled(unit.value), unscaled(unit.low), unscaled(unit.high)};
}

// One end of the interval of a mean. As in estimate_reward(), two imagined terms keep it from being
// too short on the side of a rare reward. They lie `reach` from the mean, which is signed.
double end_of_interval(SummedTerms terms, double reach) {
  constexpr double kDeviations = 1.959964;
  constexpr double kExtraTerms = 2;
  const double imagined = terms.sum / terms.count + reach;
  terms.count += kExtraTerms;
  terms.sum += kExtraTerms * imagined;
  terms.squares += kExtraTerms * imagined * imagined;
  const double mean = terms.sum / terms.count;
  const double scatter = std::max(terms.squares - mean * terms.sum, 0.0);
  return mean + std::copysign(kDeviations * std::sqrt(scatter) / terms.count, reach);
}

}  // namespace

OffPolicyEstimates OffPolicyEstimator::estimates(RewardRange range) const {
  const auto events = static_cast<double>(events_);
  const WeightedRewards unit = to_unit_range(sums_, range);
  const Estimate normalised = estimate_reward(unit, events);
  const Interval snips = from_unit_range(normalised.reward, range);
  // Where the log says little of some of the policy's choices, no estimator knows better.
  const Interval if_all_tried = estimate_reward(unit, unit.w).reward;
  const bool doubtful = normalised.reliability != Reliability::sound ||
                        normalised.reward.low < if_all_tried.low ||
                        normalised.reward.high > if_all_tried.high;

  const double typical_weight = sums_.w > 0 ? sums_.ww / sums_.w : 0;
  const auto interval_of = [&](double sum, double squares) {
    const SummedTerms terms{events, sum, squares};
    const double mean = sum / events;
    double low = end_of_interval(terms, -typical_weight * (snips.value - range.least));
    double high = end_of_interval(terms, typical_weight * (range.most - snips.value));
    if (doubtful) {
      low = std::min(low, snips.low);
      high = std::max(high, snips.high);
    }
    return Interval{mean, std::min(mean, std::max(low, range.least)),
                    std::max(mean, std::min(high, range.most))};
  };
  return {.events = events_,
          .ips = interval_of(sums_.wr, sums_.wwrr),
          .snips = snips,
          .doubly_robust = interval_of(robust_, robust_squares_),
          .effective_samples = normalised.effective_samples,
          .reliability = normalised.reliability};
}

}  // namespace fedbandit
