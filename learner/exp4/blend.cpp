#include "learner/exp4/blend.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace fedbandit {
namespace {

// Neighbours often pick the same action. Separate bins let their additions overlap.
constexpr std::size_t kBinsPerAction = 4;

}  // namespace

void Blend::mix(std::span<const WeightedPanel> panels, const Outlook& outlook,
                std::size_t actions) {
  trust_ = outlook.trust;
  const double even = panels.empty() ? 1 / static_cast<double>(actions) : 0;
  opinions_.assign(actions, {{even, even, even}, even});
  weigh_panels(panels, outlook.eta);
  for (std::size_t i = 0; i < panels.size(); ++i) {
    const Panel& panel = *panels[i].panel;
    const std::span<const Lanes> weights = panels[i].weights->members();
    if (panel.picks.empty()) {
      add_shares(panel, weights, factors_[i]);
    } else if (panel.members > 4 * kBinsPerAction * actions) {
      add_many_picks(panel, weights, factors_[i]);
    } else {
      add_picks(panel, weights, factors_[i]);
    }
  }
  explore(outlook.exploration);
}

void Blend::weigh_panels(std::span<const WeightedPanel> panels, const ByView& eta) {
  factors_.resize(panels.size());
  for (std::size_t view = 0; view < kViews; ++view) {
    double top = std::numeric_limits<double>::lowest();
    for (const WeightedPanel& entry : panels) {
      top = std::max(top, entry.weights->standing().top[view]);
    }
    double mass = 0;
    for (std::size_t i = 0; i < panels.size(); ++i) {
      const Standing& standing = panels[i].weights->standing();
      const double exponent = eta[view] * (standing.top[view] - top);
      factors_[i][view] = exponent == 0 ? 1 : std::exp(exponent);
      mass += factors_[i][view] * standing.mass[view];
    }
    for (ByView& factor : factors_) factor[view] /= mass;
  }
}

void Blend::add_picks(const Panel& panel, std::span<const Lanes> weights, const ByView& factor) {
  for (std::size_t i = 0; i < weights.size(); ++i) add(panel.picks[i], weights[i], factor, 1);
}

void Blend::add_many_picks(const Panel& panel, std::span<const Lanes> weights,
                           const ByView& factor) {
  const std::size_t actions = opinions_.size();
  bins_.assign(actions * kBinsPerAction, Lanes{});
  Lanes* const bins = bins_.data();
  const ActionIndex* const picks = panel.picks.data();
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

void Blend::add_shares(const Panel& panel, std::span<const Lanes> weights, const ByView& factor) {
  const float* shares = panel.shares.data();
  for (const ActionIndex action : panel.actions) {
    Lanes total{};
    float peak = 0;
    for (const Lanes weight : weights) {
      total += *shares * weight;
      peak = std::max(peak, *shares++);
    }
    add(action, total, factor, peak);
  }
}

inline void Blend::add(std::size_t action, Lanes weight, const ByView& factor, double peak) {
  Opinion& opinion = opinions_[action];
  opinion.views[kCluster] += factor[kCluster] * weight[kCluster];
  opinion.views[kSite] += factor[kSite] * weight[kSite];
  opinion.views[kRecent] += factor[kRecent] * weight[kRecent];
  opinion.peak = std::max(opinion.peak, peak);
}

inline double Blend::mixture(const Opinion& opinion) const {
  return trust_[kCluster] * opinion.views[kCluster] + trust_[kSite] * opinion.views[kSite] +
         trust_[kRecent] * opinion.views[kRecent];
}

void Blend::explore(double exploration) {
  probabilities_.resize(opinions_.size());
  double total = 0;  // 1 but for rounding.
  double disagreement = 0;
  for (std::size_t action = 0; action < opinions_.size(); ++action) {
    total += probabilities_[action] = mixture(opinions_[action]);
    disagreement += opinions_[action].peak;
  }
  const double gamma = std::min(0.5, disagreement * exploration);
  const double of_mixture = (1 - gamma) / total;
  const double of_peak = gamma / disagreement;
  for (std::size_t action = 0; action < opinions_.size(); ++action) {
    probabilities_[action] =
        std::min(of_mixture * probabilities_[action] + of_peak * opinions_[action].peak, 1.0);
  }
  disagreement_ = disagreement;
}

void Blend::append_support(std::size_t action, std::vector<double>& support) const {
  const Opinion& opinion = opinions_[action];
  for (const double share : opinion.views) support.push_back(share);
  support.push_back(mixture(opinion));
}

ActionIndex sample(std::span<const double> probabilities, std::uint64_t ticket) {
  const double point = unit_interval(ticket);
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
