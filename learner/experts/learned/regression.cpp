#include "learner/experts/learned/regression.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "learner/experts/learned/algebra.h"
#include "learner/experts/learned/draw.h"
#include "learner/experts/learned/kernels.h"
#include "learner/experts/learned/logistic.h"
#include "learner/experts/learned/slots.h"

namespace fedbandit::learned {
namespace {

// The prior variance of what each part adds to the score.
constexpr double kConstantVariance = 1;
constexpr double kLeadVariance = 0.05;
constexpr double kWaveVariance = 24;
constexpr double kSlotVariance = 8;

// As in UCB, it shrinks with the action's tries and grows slowly with everyone's. Failures
// say little without rewards to set them against, so an action that began badly is not shut out.
double bonus(double tries, double rewards, const Outlook& outlook) {
  const double information = std::min(tries * std::min(outlook.mean, 0.1), rewards + 1) + 0.25;
  return 0.8 * std::sqrt(outlook.dispersion * std::log(outlook.count + 8) / information);
}

}  // namespace

Regression::Regression(LocalSection& section, const std::string& action)
    : pull_(section, action + "/pull", 1 + kWaves + Slots::kMost),
      curvature_(section, action + "/curvature"),
      fits_(fits_for_views(section, action + "/regression")) {}

void Regression::learn(const TrainingExample& example, std::span<const double> inputs, double score,
                       const Outlook& outlook) {
  // The curvature matrix is the costly part, and sets only the size of the next step, not where the
  // steps lead. So it takes a dwindling sample, mostly of the examples in doubt.
  const Parabola parabola(score, outlook);
  const double curvature = example.count * parabola.curvature;
  const double known = std::max(pull_.at(outlook.view, 0), 1.0);
  const double chance = std::min(100 * std::abs(curvature) / std::cbrt(known * known), 1.0);
  const double sampled =
      unit_interval(draw(example.random_bits, Draw::curvature)) < chance ? curvature / chance : 0;
  if (sampled != 0) curvature_.add(sampled, inputs);

  const double pull = sampled * score + parabola.surprise(example.count, example.reward);
  const std::span<double> sums = pull_.add();
  sums[0] += curvature;
  add_outer(1, {&pull, 1}, inputs, &sums[1]);
}

void Regression::refit(const Outlook& outlook, const Progress& progress, double tries,
                       double rewards, std::size_t actions) {
  const std::size_t size = kWaves + progress.size;
  std::vector<double> matrix;
  curvature_.read(outlook.view, size, matrix);
  std::vector<double> sums(1 + size);
  pull_.read(outlook.view, sums);
  const std::span<double> pull = std::span(sums).subspan(1);

  const auto believe = [&](std::size_t input, double mean, double variance) {
    matrix[input * size + input] += 1 / variance;
    pull[input] += mean / variance;
  };
  // Where some action earns the reward each time, the context can all but decide which. Where
  // rewards are rarer than that, it is likely to matter far less.
  const double coverage = std::min(outlook.mean * static_cast<double>(actions), 1.0);
  believe(kConstant, std::log(coverage), kConstantVariance);
  believe(kLead, 0.5 * coverage * outlook.dispersion, kLeadVariance);
  for (std::size_t i = kLead + 1; i < kWaves; ++i) {
    believe(i, 0,
            coverage * coverage * std::min(1.0, 32.0 / static_cast<double>(progress.size + 1)) *
                kWaveVariance * 2 / kWaves);  // A wave's mean square is 1/2.
  }
  for (std::size_t i = kWaves; i < size; ++i) {
    believe(i, 0, coverage * kSlotVariance / static_cast<double>(progress.size));
  }

  std::vector<float> values(round_up(size, Scatter::kBand) + 1);
  solve(matrix, pull, values);
  values.back() = static_cast<float>(bonus(tries, rewards, outlook));
  fits_[outlook.view].renew(progress, values);
}

}  // namespace fedbandit::learned
