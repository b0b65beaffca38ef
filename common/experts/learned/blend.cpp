#include "common/experts/learned/blend.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/experts/learned/algebra.h"
#include "common/experts/learned/logistic.h"

namespace fedbandit::learned {
namespace {

// A logistic regression of the reward on these, as departures from the mean reward's log-odds.
enum Input : std::uint8_t { kIntercept, kCurvesScore, kCrossesScore, kInputs };

}  // namespace

Blend::Blend(LocalSection& section)
    : section_(section),
      pull_(section, "pull", kInputs),
      curvature_(section, "curvature", std::size_t{kInputs} * kInputs),
      fits_(fits_for_views(section, "blend")) {}

float Blend::share_of_crosses(const Outlook& outlook) {
  constexpr float kLeastWeight = 0.01F;
  constexpr float kSmallShare = 0.25;
  constexpr double kProof = 4096;  // Rewards.
  const float* const fit = weights(outlook);
  const float curves = std::max(fit[kCurvesScore], kLeastWeight);
  const float crosses = std::max(fit[kCrossesScore], kLeastWeight);
  const float share = crosses / (curves + crosses);
  const bool lopsided = std::min(share, 1 - share) < kSmallShare;
  return lopsided && outlook.reward > kProof ? std::round(share) : share;
}

void Blend::learn(const Lesson& lesson, double curves_score, double crosses_score,
                  const Outlook& outlook) {
  const double usual = outlook.log_odds;
  const std::array<double, kInputs> inputs{1, curves_score - usual, crosses_score - usual};
  const double score = std::inner_product(inputs.begin(), inputs.end(), weights(outlook), 0.0);
  const Parabola parabola(usual + score, outlook);
  const double weight = lesson.count * parabola.curvature;
  const std::span<double> pull = pull_.add();
  const std::span<double> curvature = curvature_.add();
  for (std::size_t i = 0; i < kInputs; ++i) {
    pull[i] += inputs[i] * (weight * score + parabola.surprise(lesson.count, lesson.reward));
    for (std::size_t j = 0; j <= i; ++j)
      curvature[i * kInputs + j] += weight * inputs[i] * inputs[j];
  }
}

const float* Blend::weights(const Outlook& outlook) {
  Fit& fit = fits_[outlook.view];
  const Progress progress{outlook.era, kInputs, {outlook.reward, outlook.count}};
  if (fit.need(progress) == Need::nothing) return fit.values();

  std::array<double, kInputs> pull{};
  std::array<double, std::size_t{kInputs} * kInputs> matrix{};
  pull_.read(outlook.view, pull);
  curvature_.read(outlook.view, matrix);
  constexpr double kPriorPrecision = 10;
  for (std::size_t i = 0; i < kInputs; ++i) {
    matrix[i * kInputs + i] += kPriorPrecision * outlook.dispersion;
    if (i != kIntercept) pull[i] += kPriorPrecision * outlook.dispersion / 2;
  }
  std::array<float, kInputs> values{};
  solve(matrix, pull, values);
  fit.renew(progress, values);
  return fit.values();
}

}  // namespace fedbandit::learned
