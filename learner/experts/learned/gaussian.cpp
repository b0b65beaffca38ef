#include "learner/experts/learned/gaussian.h"

#include <algorithm>
#include <cmath>

#include "learner/experts/learned/algebra.h"
#include "learner/experts/learned/kernels.h"
#include "learner/experts/learned/slots.h"

namespace fedbandit::learned {
namespace {

constexpr double kLeastVariance = 0.005;

// What is left of a weight after the mean has been taken from it.
double freedom(double reward) { return std::max(reward - 1, 0.0); }

}  // namespace

Gaussian::Gaussian(LocalSection& section, const std::string& action)
    : sums_(section, action + "/earned", 2 * Slots::kMost + 1),
      scatter_(section, action + "/spread"),
      fits_(fits_for_views(section, action + "/gaussian")) {}

void Gaussian::learn(double reward, std::span<const double> slots, std::size_t size) {
  const std::span<double> sums = sums_.add();
  add_outer(1, {&reward, 1}, slots, sums.data());
  sums[Slots::kMost + size] += reward;
  scatter_.add(reward, slots);
}

// Scales up the sums of a slot that came late, as if it had been there all along. While it has
// little of its own, they are padded with those of independent noise.
void Gaussian::make_up_for(double missed, std::size_t slot, Spread& spread) {
  const std::size_t size = spread.sums.size();
  const double padding = 2 * static_cast<double>(size) * missed / spread.reward;
  const double factor = spread.reward / (spread.reward - missed + padding);
  const std::span<double> row = std::span(spread.scatter).subspan(slot * size, slot + 1);
  row.back() += padding;
  for (double& sum : row) sum *= factor;
  spread.sums[slot] *= factor;
}

Gaussian::Spread Gaussian::read(View view, std::size_t size) {
  Spread spread{.sums = std::vector<double>(size)};
  sums_.read(view, spread.sums);
  scatter_.read(view, size, spread.scatter);
  for (std::size_t i = 0; i <= size; ++i) spread.reward += sums_.at(view, Slots::kMost + i);
  spread.reward = std::max(spread.reward, 0.0);

  double missed = 0;
  for (std::size_t i = 0; i < size; ++i) {
    missed += sums_.at(view, Slots::kMost + i);
    if (missed > 0 && missed <= spread.reward) make_up_for(missed, i, spread);
    const double mean = spread.sums[i] / std::max(spread.reward, 1.0);
    for (std::size_t j = 0; j <= i; ++j) spread.scatter[i * size + j] -= mean * spread.sums[j];
  }
  return spread;
}

void Gaussian::refit(View view, const Progress& progress, const float* pooled) {
  const std::size_t size = progress.size;
  Spread spread = read(view, size);
  // A covariance of one's own pays only once the rewards rival the number of its entries.
  const auto dimensions = static_cast<double>(size);
  const double borrowed = 1 + dimensions * (0.3 + 0.03 * dimensions);
  const double share = 1 / (freedom(spread.reward) + borrowed);
  std::vector<double>& covariance = spread.scatter;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t at = i * size; at <= i * size + i; ++at) {
      covariance[at] = (covariance[at] + borrowed * pooled[at]) * share;
    }
    covariance[i * size + i] += kLeastVariance;
  }
  std::vector<double>& mean = spread.sums;
  for (double& sum : mean)
    sum = std::clamp<double>(sum / (spread.reward + 2), -kFarthest, kFarthest);

  std::vector<float> values(kLanes + map_size(size));
  values[0] = static_cast<float>(whiten(covariance, mean, std::span(values).subspan(kLanes)));
  fits_[view].renew(progress, values);
}

std::vector<float> Gaussian::pool(std::span<Gaussian* const> all, View view, std::size_t size) {
  std::vector<double> scatter(size * size);
  double weight = 0;
  for (Gaussian* const gaussian : all) {
    const Spread spread = gaussian->read(view, size);
    weight += freedom(spread.reward);
    for (std::size_t i = 0; i < scatter.size(); ++i) scatter[i] += spread.scatter[i];
  }
  std::vector<float> pooled(size * size + 1);
  // It starts as the identity, and correlations are believed later than variances.
  const auto dimensions = static_cast<double>(size);
  const double prior = 2 + 0.3 * dimensions;
  const double belief = weight / (weight + 2 * dimensions + 1);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double sum = scatter[i * size + j];
      pooled[i * size + j] =
          static_cast<float>((i == j ? sum + prior : sum * belief) / (weight + prior));
    }
  }
  return pooled;
}

void costs_to_leads(std::span<float> costs) {
  constexpr float kLargestLead = 8;
  constexpr float kNoRival = 1e30F;
  float best = kNoRival;
  float second = kNoRival;
  for (const float cost : costs) {
    second = std::min(second, std::max(best, cost));
    best = std::min(best, cost);
  }
  for (float& cost : costs) {
    const float lead = ((cost == best ? second : best) - cost) / 2;
    cost = lead / (1 + std::abs(lead) / kLargestLead);
  }
}

}  // namespace fedbandit::learned
