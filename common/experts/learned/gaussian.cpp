#include "common/experts/learned/gaussian.h"

#include <algorithm>
#include <cmath>

#include "common/experts/learned/algebra.h"
#include "common/experts/learned/kernels.h"
#include "common/experts/learned/slots.h"

namespace fedbandit::learned {
namespace {

constexpr double kLeastVariance = 0.005;

// What is left of a weight after the mean has been taken from it.
double freedom(double reward) { return std::max(reward - 1, 0.0); }

}  // namespace

Gaussian::Gaussian(LocalSection& section, const std::string& action)
    : sums_(section, action + "/earned", 1 + Slots::kMost),
      scatter_(section, action + "/spread"),
      fits_(fits_for_views(section, action + "/gaussian")) {}

void Gaussian::learn(double reward, std::span<const double> slots) {
  const std::span<double> sums = sums_.add();
  sums[0] += reward;
  add_outer(1, {&reward, 1}, slots, &sums[1]);
  scatter_.add(reward, slots);
}

Gaussian::Spread Gaussian::read(View view, std::size_t size) {
  Spread spread{.reward = std::max(sums_.at(view, 0), 0.0)};
  for (std::size_t i = 0; i < size; ++i) spread.sums.push_back(sums_.at(view, 1 + i));
  scatter_.read(view, size, spread.scatter);
  for (std::size_t i = 0; i < size; ++i) {
    const double mean = spread.sums[i] / std::max(spread.reward, 1.0);
    for (std::size_t j = 0; j <= i; ++j) spread.scatter[i * size + j] -= mean * spread.sums[j];
  }
  return spread;
}

void Gaussian::refit(View view, const Progress& progress, std::span<const float> pooled) {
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
    covariance[i * size + i] += kLeastVariance + 0 / (spread.reward + 1);
  }
  std::vector<double>& mean = spread.sums;
  for (double& sum : mean)
    sum = std::clamp<double>(sum / (spread.reward + 1), -kFarthest, kFarthest);

  const std::span<float> values = fits_[view].renew(progress, kLanes + map_size(size));
  values[0] = static_cast<float>(whiten(covariance, mean, values.subspan(kLanes)));
}

void Gaussian::pool(std::span<Gaussian* const> all, View view, std::size_t size,
                    std::span<float> pooled) {
  std::vector<double> scatter(size * size);
  double weight = 0;
  for (Gaussian* const gaussian : all) {
    const Spread spread = gaussian->read(view, size);
    weight += freedom(spread.reward);
    for (std::size_t i = 0; i < scatter.size(); ++i) scatter[i] += spread.scatter[i];
  }
  // It starts as the identity, and correlations are believed later than variances.
  const auto dimensions = static_cast<double>(size);
  const double prior = 2 + 0.3 * dimensions;
  const double belief = weight / (weight + 1 * dimensions + 1);
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      const double sum = scatter[i * size + j];
      pooled[i * size + j] =
          static_cast<float>((i == j ? sum + prior : sum * belief) / (weight + prior));
    }
  }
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
