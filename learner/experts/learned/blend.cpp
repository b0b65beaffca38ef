#include "learner/experts/learned/blend.h"

#include <algorithm>
#include <numeric>

#include "learner/experts/learned/algebra.h"
#include "learner/experts/learned/logistic.h"

namespace fedbandit::learned {
namespace {

// A logistic regression of the reward on these, as departures from the mean reward's log-odds.
enum Input : std::uint8_t { kIntercept, kCurvesScore, kCrossesScore, kInputs };
constexpr std::size_t kShare = kInputs;  // Follows the weights in a fit.

using Curvature = std::array<double, std::size_t{kInputs} * kInputs>;

// A family is rounded away once it has proved to add next to nothing to what the other says.
float share_from(std::span<const float> weights, const Curvature& matrix, const Outlook& outlook) {
  constexpr double kLeastWeight = 0.01;
  constexpr double kProof = 4096;  // Rewards.
  // Much data makes either family good alone, and makes speed matter more.
  const double small_part = outlook.reward < 8 * kProof ? 0.05 : 0.12;
  const double curves = std::max<double>(weights[kCurvesScore], kLeastWeight);
  const double crosses = std::max<double>(weights[kCrossesScore], kLeastWeight);
  const auto share = static_cast<float>(crosses / (curves + crosses));
  if (outlook.reward < kProof) return share;

  const auto covariance = [&](std::size_t i, std::size_t j) {
    return matrix[i * kInputs + j] - matrix[i * kInputs] * matrix[j * kInputs] / matrix[0];
  };
  const double of_curves = curves * curves * covariance(kCurvesScore, kCurvesScore);
  const double of_crosses = crosses * crosses * covariance(kCrossesScore, kCrossesScore);
  const double shared = curves * crosses * covariance(kCrossesScore, kCurvesScore);
  const double unique =
      std::min(of_curves, of_crosses) - shared * shared / std::max(of_curves, of_crosses);
  if (!(unique < small_part * (of_curves + of_crosses + 2 * shared))) return share;
  return of_crosses > of_curves ? 1 : 0;
}

}  // namespace

Blend::Blend(LocalSection& section)
    : section_(section),
      pull_(section, "pull", kInputs),
      curvature_(section, "curvature", std::size_t{kInputs} * kInputs),
      fits_(fits_for_views(section, "blend")) {}

float Blend::share_of_crosses(const Outlook& outlook) { return weights(outlook)[kShare]; }

void Blend::learn(const TrainingExample& example, double curves_score, double crosses_score,
                  const Outlook& outlook) {
  const double usual = outlook.log_odds;
  const std::array<double, kInputs> inputs{1, curves_score - usual, crosses_score - usual};
  const double score = std::inner_product(inputs.begin(), inputs.end(), weights(outlook), 0.0);
  const Parabola parabola(usual + score, outlook);
  const double weight = example.count * parabola.curvature;
  const std::span<double> pull = pull_.add();
  const std::span<double> curvature = curvature_.add();
  for (std::size_t i = 0; i < kInputs; ++i) {
    pull[i] += inputs[i] * (weight * score + parabola.surprise(example.count, example.reward));
    for (std::size_t j = 0; j <= i; ++j)
      curvature[i * kInputs + j] += weight * inputs[i] * inputs[j];
  }
}

const float* Blend::weights(const Outlook& outlook) {
  Fit& fit = fits_[outlook.view];
  const Progress progress{outlook.era, kInputs, {outlook.reward, outlook.count}};
  if (fit.need(progress) == Need::nothing) return fit.values();

  std::array<double, kInputs> pull{};
  Curvature matrix{};
  pull_.read(outlook.view, pull);
  curvature_.read(outlook.view, matrix);
  constexpr double kPriorPrecision = 10;
  for (std::size_t i = 0; i < kInputs; ++i) {
    matrix[i * kInputs + i] += kPriorPrecision * outlook.dispersion;
    if (i != kIntercept) pull[i] += kPriorPrecision * outlook.dispersion / 2;
  }
  std::array<float, kInputs + 1> values{};
  solve(matrix, pull, values);
  values[kShare] = share_from(values, matrix, outlook);
  fit.renew(progress, values);
  return fit.values();
}

}  // namespace fedbandit::learned
