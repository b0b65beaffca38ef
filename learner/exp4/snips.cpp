#include "learner/exp4/snips.h"

#include <algorithm>
#include <cmath>

namespace fedbandit {
namespace {

constexpr double kZ = 1.959964;  // 95% of a normal distribution lies within this many deviations.
constexpr double kFewestSamples = 30;
constexpr std::size_t kLargestSmallGroup = 128;

void add_row(double* row, double weight, const Outcome& change) {
  const double square = weight * weight;
  row[0] += weight * change.count;
  row[1] += weight * change.reward;
  row[2] += square * change.count;
  row[3] += square * change.reward;
  row[4] += square * change.square;
}

Outcome plain_outcome(double reward) {
  return {.count = 1, .reward = reward, .square = reward * reward};
}

// One end of the interval. A normal interval is far too short on the side of a rare reward, so the
// sums first get two imagined events with the extreme reward of that side, 0 or 1. Their weight
// is that of a typical unit of the evidence.
double bound(WeightedRewards sums, double extreme) {
  constexpr double kImagined = 2;
  const double weight = sums.ww / sums.w;
  sums.w += kImagined * weight;
  sums.wr += kImagined * weight * extreme;
  sums.ww += kImagined * weight * weight;
  sums.wwr += kImagined * weight * weight * extreme;
  sums.wwrr += kImagined * weight * weight * extreme;
  const double mean = sums.wr / sums.w;
  const double scatter = sums.wwrr - 2 * mean * sums.wwr + mean * mean * sums.ww;
  const double margin = kZ * std::sqrt(std::max(scatter, 0.0)) / sums.w;
  return std::clamp(extreme == 0 ? mean - margin : mean + margin, 0.0, 1.0);
}

}  // namespace

Estimate estimate_reward(const WeightedRewards& sums, double events) {
  constexpr double kNothing = 1e-9;  // Cancelled decisions leave rounding errors behind.
  const Reliability if_untried =
      events < kFewestSamples ? Reliability::too_few : Reliability::unsupported;
  if (sums.w < kNothing || sums.ww < kNothing * kNothing) {
    return {.reward = {0, 0, 1}, .reliability = if_untried};
  }
  const double mean = std::clamp(sums.wr / sums.w, 0.0, 1.0);
  Estimate estimate{
      .reward = {mean, std::min(bound(sums, 0), mean), std::max(bound(sums, 1), mean)},
      .effective_samples = sums.w * sums.w / sums.ww};
  if (estimate.effective_samples >= kFewestSamples) estimate.reliability = Reliability::sound;

  // Weights that fall short by more than chance allows mean advice that was never followed, and
  // that could have earned anything.
  const double deviation = std::sqrt(std::max(sums.ww - sums.w * sums.w / events, 0.0));
  if (events - sums.w > 3 * deviation + 1e-6 * events) {
    const double tried = sums.w / events;
    estimate.reward.low *= tried;
    estimate.reward.high = estimate.reward.high * tried + (1 - tried);
    if (tried < 0.95) estimate.reliability = if_untried;
  }
  return estimate;
}

Interval difference(const Interval& first, const Interval& second) {
  const double value = first.value - second.value;
  return {value, value - std::hypot(first.value - first.low, second.high - second.value),
          value + std::hypot(first.high - first.value, second.value - second.low)};
}

WeightedRewards SnipsAccumulator::read(const Sum& sum, std::size_t member) {
  const auto at = [&](std::size_t i) { return sum.cluster(member * kWidth + i); };
  return {at(0), at(1), at(2), at(3), at(4)};
}

SnipsAccumulator::SnipsAccumulator(LocalSection& section, std::string_view name,
                                   std::size_t members)
    : sum_(section.sum(name, size_for(members))),
      unpublished_(members > kLargestSmallGroup ? &section.cache(name) : nullptr) {}

void SnipsAccumulator::add(const RecordedGroup& group, const Decision& decision,
                           const Outcome& change) {
  double* const rows = open().data();
  const double weight = importance(decision.probability);
  // The copy tells the compiler that writing a row cannot alter the change.
  group.for_each_supporter(decision.action,
                           [rows, weight, change](std::size_t member, double share) {
                             add_row(rows + member * kWidth, share * weight, change);
                           });
  add_row(rows + group.members * kWidth, 1, change);
  if (unpublished_) publish_if_due();
}

void SnipsAccumulator::add_every(const RecordedGroup& group, const Decision& decision,
                                 std::span<const double> rewards, std::vector<double>& earned) {
  earned.assign(group.members, 0);
  group.for_each_share([&](std::size_t member, ActionIndex action, double share) {
    earned[member] += share * rewards[action];
  });
  earned.push_back(rewards[decision.action]);
  double* const rows = open().data();
  for (std::size_t row = 0; row < earned.size(); ++row) {
    add_row(rows + row * kWidth, 1, plain_outcome(earned[row]));
  }
  if (unpublished_) publish_if_due();
}

// The note has one more number than the sum: how many changes it holds.
std::span<double> SnipsAccumulator::open() {
  return unpublished_ ? unpublished_->edit<double>(sum_.size() + 1) : sum_.add();
}

void SnipsAccumulator::publish_if_due() {
  const std::span<double> gathered = open();
  const double published = sum_.site(sum_.size() - kWidth);
  if (++gathered.back() < published / 8) return;
  const std::span<double> sums = sum_.add();
#pragma omp simd
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += gathered[i];
  std::ranges::fill(gathered, 0);
}

}  // namespace fedbandit
