#include "learner/exp4/rates.h"

#include <algorithm>
#include <cmath>

namespace fedbandit {
namespace {

// Multiples of the rates that the theory gives, chosen by measuring regret.
constexpr double kExploration = 0.1;
constexpr double kLeastExploration = 0.04;
constexpr double kImplicitExploration = 0.7;

}  // namespace

Rates rates_of(const Moments& moments, const ModelDefinition& model) {
  const double events = std::max(moments[Moment::kEvents], 0.0);
  const auto mean = [&](std::size_t moment) { return moments[moment] / std::max(events, 1.0); };
  // With full feedback nothing is divided by a probability, so S does not enter the variance.
  const double disagreement = model.full_feedback ? 1 : std::max(mean(Moment::kDisagreement), 1.0);
  const double complexity = 2 * std::max(mean(Moment::kLogExperts), std::log(2.0)) / disagreement;
  const double worst_case = std::sqrt(complexity / (events + 1));
  if (model.algorithm == Algorithm::exp4) return {.eta = model.eta.value_or(worst_case)};

  constexpr double kTiny = 1e-9;  // Makes the surprise 1 until there has been one.
  const double upside = (std::max(moments[Moment::kUpsideSquare], 0.0) + kTiny) /
                        (std::max(moments[Moment::kUpside], 0.0) + kTiny);
  const double scatter =
      std::max(moments[Moment::kSquare] - moments[Moment::kReward] * mean(Moment::kReward), 0.0);
  const double eta = std::sqrt(complexity / (upside * upside + scatter + kTiny * kTiny));
  const double exploration = std::max(kExploration * eta * upside, kLeastExploration * worst_case);
  return {.eta = eta,
          .exploration = model.full_feedback ? 0 : exploration,
          .implicit_exploration = kImplicitExploration * worst_case};
}

}  // namespace fedbandit
