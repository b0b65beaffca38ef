#include "common/experts/learned/regression.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "common/experts/learned/algebra.h"
#include "common/experts/learned/kernels.h"
#include "common/experts/learned/logistic.h"
#include "common/experts/learned/slots.h"

namespace fedbandit::learned {
namespace {

// The prior variance of what each part adds to the score.
constexpr double kConstantVariance = 1;
constexpr double kLeadVariance = 0.05;
constexpr double kWaveVariance = 24;
constexpr double kSlotVariance = 4;

}  // namespace

Regression::Regression(LocalSection& section, const std::string& action)
    : pull_(section, action + "/pull", 1 + kWaves + Slots::kMost),
      curvature_(section, action + "/curvature"),
      fits_(fits_for_views(section, action + "/regression")) {}

void Regression::learn(const Lesson& lesson, std::span<const double> inputs, double score,
                       const Outlook& outlook) {
  // The curvature matrix is the costly part, and sets only the size of the next step, not where the
  // steps lead. So it takes a dwindling sample, mostly of the lessons in doubt.
  const Parabola parabola(score, outlook);
  const double curvature = lesson.count * parabola.curvature;
  const double known = std::max(pull_.at(outlook.view, 0), 1.0);
  const double chance = std::min(48 * std::abs(curvature) / std::sqrt(known), 1.0);
  const double sampled =
      unit_interval(random_at(lesson.ticket, 3)) < chance ? curvature / chance : 0;
  if (sampled != 0) curvature_.add(sampled, inputs);

  const double pull = sampled * score + parabola.surprise(lesson.count, lesson.reward);
  const std::span<double> sums = pull_.add();
  sums[0] += curvature;
  add_outer(1, {&pull, 1}, inputs, &sums[1]);
}

void Regression::refit(const Outlook& outlook, const Progress& progress, std::size_t rivals) {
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
  // The Gaussians are trusted as far as it looks as if some action earns the reward each time.
  const double coverage = std::min(outlook.mean * static_cast<double>(rivals), 1.0);
  believe(kConstant, std::log(coverage), kConstantVariance);
  believe(kLead, 0.5 * coverage * outlook.dispersion, kLeadVariance);
  for (std::size_t i = kLead + 1; i < kWaves; ++i) believe(i, 0, kWaveVariance * 2 / kWaves);
  for (std::size_t i = kWaves; i < size; ++i) {
    believe(i, 0, kSlotVariance / static_cast<double>(progress.size));
  }

  const std::span<float> values =
      fits_[outlook.view].renew(progress, round_up(size, Scatter::kBand) + 1);
  std::ranges::fill(values, 0);
  solve(matrix, pull, values);
  values.back() =
      static_cast<float>(2 * std::sqrt(outlook.dispersion / (std::max(sums[0], 0.0) + 0.25)));
}

}  // namespace fedbandit::learned
