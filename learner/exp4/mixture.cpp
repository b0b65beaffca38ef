#include "learner/exp4/mixture.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fedbandit {
namespace {

// Neighbours often pick the same action. Separate bins let their additions overlap.
constexpr std::size_t kBinsPerAction = 4;

}  // namespace

void Mixture::mix(std::span<const WeightedGroup> groups, const PolicyParameters& parameters,
                  std::size_t actions) {
  trust_ = parameters.trust;
  const double even = groups.empty() ? 1 / static_cast<double>(actions) : 0;
  masses_.assign(actions, {{even, even, even}, even});
  weigh_groups(groups, parameters.eta);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const ExpertGroup& group = *groups[i].group;
    const std::span<const Lanes> weights = groups[i].weights->members();
    if (group.picks.empty()) {
      add_shares(group, weights, factors_[i]);
    } else if (group.members > 4 * kBinsPerAction * actions) {
      add_many_picks(group, weights, factors_[i]);
    } else {
      add_picks(group, weights, factors_[i]);
    }
  }
  explore(parameters.exploration);
}

void Mixture::weigh_groups(std::span<const WeightedGroup> groups, const ByView& eta) {
  factors_.resize(groups.size());
  for (std::size_t view = 0; view < kViews; ++view) {
    double top = std::numeric_limits<double>::lowest();
    for (const WeightedGroup& entry : groups) {
      top = std::max(top, entry.weights->normaliser().top[view]);
    }
    double mass = 0;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const Normaliser& normaliser = groups[i].weights->normaliser();
      const double exponent = eta[view] * (normaliser.top[view] - top);
      factors_[i][view] = exponent == 0 ? 1 : std::exp(exponent);
      mass += factors_[i][view] * normaliser.mass[view];
    }
    for (ByView& factor : factors_) factor[view] /= mass;
  }
}

void Mixture::add_picks(const ExpertGroup& group, std::span<const Lanes> weights,
                        const ByView& factor) {
  for (std::size_t i = 0; i < weights.size(); ++i) add(group.picks[i], weights[i], factor, 1);
}

void Mixture::add_many_picks(const ExpertGroup& group, std::span<const Lanes> weights,
                             const ByView& factor) {
  const std::size_t actions = masses_.size();
  bins_.assign(actions * kBinsPerAction, Lanes{});
  Lanes* const bins = bins_.data();
  const ActionIndex* const picks = group.picks.data();
  std::size_t i = 0;
  for (; i + kBinsPerAction <= weights.size(); i += kBinsPerAction) {
#pragma GCC unroll 4
    for (std::size_t bin = 0; bin < kBinsPerAction; ++bin) {
      bins[bin * actions + picks[i + bin]] += weights[i + bin];
    }
  }
  for (; i < weights.size(); ++i) bins[picks[i]] += weights[i];
  for (std::size_t action = 0; action < actions; ++action) {
    Lanes total{};
    for (std::size_t bin = 0; bin < kBinsPerAction; ++bin) total += bins[bin * actions + action];
    add(action, total, factor, total[kViews] > 0 ? 1 : 0);
  }
}

void Mixture::add_shares(const ExpertGroup& group, std::span<const Lanes> weights,
                         const ByView& factor) {
  const float* shares = group.shares.data();
  for (const ActionIndex action : group.actions) {
    Lanes total{};
    float peak = 0;
    for (const Lanes weight : weights) {
      total += *shares * weight;
      peak = std::max(peak, *shares++);
    }
    add(action, total, factor, peak);
  }
}

inline void Mixture::add(std::size_t action, Lanes weight, const ByView& factor, double peak) {
  ActionMass& action_mass = masses_[action];
  action_mass.views[kCluster] += factor[kCluster] * weight[kCluster];
  action_mass.views[kSite] += factor[kSite] * weight[kSite];
  action_mass.views[kRecent] += factor[kRecent] * weight[kRecent];
  action_mass.peak = std::max(action_mass.peak, peak);
}

inline double Mixture::mixture(const ActionMass& action_mass) const {
  return trust_[kCluster] * action_mass.views[kCluster] + trust_[kSite] * action_mass.views[kSite] +
         trust_[kRecent] * action_mass.views[kRecent];
}

void Mixture::explore(double exploration) {
  probabilities_.resize(masses_.size());
  double total = 0;  // 1 but for rounding.
  double disagreement = 0;
  for (std::size_t action = 0; action < masses_.size(); ++action) {
    total += probabilities_[action] = mixture(masses_[action]);
    disagreement += masses_[action].peak;
  }
  const double gamma = std::min(0.5, disagreement * exploration);
  const double of_mixture = (1 - gamma) / total;
  const double of_peak = gamma / disagreement;
  for (std::size_t action = 0; action < masses_.size(); ++action) {
    probabilities_[action] =
        std::min(of_mixture * probabilities_[action] + of_peak * masses_[action].peak, 1.0);
  }
  disagreement_ = disagreement;
}

void Mixture::append_support(std::size_t action, std::vector<double>& support) const {
  const ActionMass& action_mass = masses_[action];
  for (const double share : action_mass.views) support.push_back(share);
  support.push_back(mixture(action_mass));
}

ActionIndex sample(std::span<const double> probabilities, std::uint64_t random_bits) {
  const double point = unit_interval(random_bits);
  double below = 0;
  std::size_t drawn = 0;
  for (const double probability : probabilities) {
    below += probability;
    drawn += below <= point ? 1 : 0;
  }
  // Rounding can leave the total just short of the point.
  while (drawn == probabilities.size() || probabilities[drawn] == 0) --drawn;
  return static_cast<ActionIndex>(drawn);
}

}  // namespace fedbandit
