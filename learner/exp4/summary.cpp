#include "learner/exp4/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>

#include "learner/exp4/model_state.h"

namespace fedbandit {
namespace {

// One group in the list of all experts.
struct Listing {
  const ExpertState* entry;
  std::string_view group;
  const Sum* snips;
  std::size_t first;
  std::size_t members;

  [[nodiscard]] WeightedRewards served() const { return SnipsAccumulator::read(*snips, members); }
  [[nodiscard]] Estimate estimate(std::size_t expert) const {
    return estimate_reward(SnipsAccumulator::read(*snips, expert - first), served().w);
  }
};

bool is_blank(const Sum& sum) { return sum.layers().cluster.empty() && sum.layers().fresh.empty(); }

// Numbers every expert that is declared or has advised on any node.
class Census {
 public:
  explicit Census(std::span<const ExpertState> experts) {
    for (const ExpertState& entry : experts) {
      std::set<std::string> declared;
      for (const GroupSpec& spec : entry.expert().group_specs()) declared.insert(spec.group);
      for (const auto& [id, sum] : entry.snips().sums()) {
        const std::size_t members = SnipsAccumulator::members_in(id.size);
        if (members == 0 || (is_blank(sum) && !declared.contains(id.name))) continue;
        listings_.push_back({&entry, id.name, &sum, size_, members});
        if (const auto member = entry.baseline_in(id.name, members); member && !baseline_) {
          baseline_ = size_ + *member;
        }
        size_ += members;
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::optional<std::size_t> baseline() const { return baseline_; }

  [[nodiscard]] const Listing& of(std::size_t expert) const {
    return *std::prev(std::ranges::upper_bound(listings_, expert, {}, &Listing::first));
  }

  [[nodiscard]] const Listing* find(const ExpertState& entry, std::string_view group,
                                    std::size_t members) const {
    const auto key = [](const Listing& listing) {
      return std::tuple(listing.entry, listing.group, listing.members);
    };
    const auto wanted = std::tuple(&entry, group, members);
    const auto found = std::ranges::lower_bound(listings_, wanted, {}, key);
    return found != listings_.end() && key(*found) == wanted ? &*found : nullptr;
  }

 private:
  std::vector<Listing> listings_;
  std::size_t size_ = 0;
  std::optional<std::size_t> baseline_;
};

using Credits = std::vector<std::pair<std::size_t, double>>;  // Experts and their advantages.

void read_credits(const ExpertState& entry, const Census& census, std::string_view partition,
                  Credits& credits) {
  const std::string prefix = weights_name(partition, "");
  const std::map<BlockId, Sum>& sums = entry.weights().sums();
  std::vector<double> advantages;
  for (auto block = sums.lower_bound({prefix, 0});
       block != sums.end() && block->first.name.starts_with(prefix); ++block) {
    const auto& [id, gains] = *block;
    const Listing* const listing = census.find(entry, id.name.substr(prefix.size()), id.size - 1);
    if (listing == nullptr || is_blank(gains)) continue;
    read_advantages(gains, kCluster, advantages);
    for (std::size_t member = 0; member < advantages.size(); ++member) {
      credits.emplace_back(listing->first + member, advantages[member]);
    }
  }
}

// The cluster view's weights as if every expert advised, averaged over the partitions' events.
std::vector<double> weigh_experts(const ModelState& state, const Census& census) {
  std::vector<double> weights(census.size());
  Credits credits;
  double everyone = 0;  // Weight that every expert gets, so that absent ones cost no time.
  double events = 0;
  for (const auto& [partition, moments] : state.partitions.cluster_moments()) {
    if (moments[Moment::kEvents] < 1) continue;
    credits.clear();
    for (const ExpertState& entry : state.experts) {
      read_credits(entry, census, partition, credits);
    }
    const auto absent = static_cast<double>(weights.size() - credits.size());
    double top = absent > 0 ? 0 : std::numeric_limits<double>::lowest();
    for (const auto& entry : credits) top = std::max(top, entry.second);

    const double eta = rates_of(moments, *state.definition).eta;
    const double newcomer = absent > 0 ? std::exp(-eta * top) : 0;
    double mass = absent * newcomer;
    for (auto& entry : credits) mass += entry.second = std::exp(eta * (entry.second - top));
    const double share = moments[Moment::kEvents] / mass;
    for (const auto& [expert, weight] : credits) weights[expert] += share * (weight - newcomer);
    everyone += share * newcomer;
    events += moments[Moment::kEvents];
  }
  for (double& weight : weights) {
    weight = events > 0 ? std::max(weight + everyone, 0.0) / events
                        : 1 / static_cast<double>(weights.size());
  }
  return weights;
}

// The heaviest experts and the baseline, in the order of the census.
std::vector<std::size_t> shortlist(std::span<const double> weights, std::size_t most,
                                   std::optional<std::size_t> baseline) {
  std::vector<std::size_t> experts(weights.size());
  std::ranges::iota(experts, 0);
  if (experts.size() <= most) return experts;
  std::ranges::partial_sort(
      experts, experts.begin() + static_cast<std::ptrdiff_t>(most), {},
      [&](std::size_t expert) { return std::pair(-weights[expert], expert); });
  experts.resize(most);
  if (baseline && !std::ranges::contains(experts, *baseline)) experts.push_back(*baseline);
  std::ranges::sort(experts);
  return experts;
}

ExpertSummary describe(const Census& census, std::size_t expert, double weight) {
  const Listing& listing = census.of(expert);
  ExpertSummary summary{.name = expert_name(listing.entry->expert(), listing.group, listing.members,
                                            expert - listing.first),
                        .weight = weight,
                        .estimate = listing.estimate(expert)};
  if (const auto baseline = census.baseline(); baseline && expert != *baseline) {
    const Listing& other = census.of(*baseline);
    // Means over different requests cannot be compared. A bank's estimates lag by up to an eighth.
    if (std::abs(listing.served().w - other.served().w) <= 0.15 * other.served().w) {
      summary.lift = difference(summary.estimate.reward, other.estimate(*baseline).reward);
    }
  }
  return summary;
}

Estimate lift_over(const Census& census, std::size_t baseline) {
  const Listing& listing = census.of(baseline);
  const WeightedRewards served = listing.served();
  Estimate lift = listing.estimate(baseline);
  lift.reward = difference(estimate_reward(served, served.w).reward, lift.reward);
  return lift;
}

void restore_units(const ModelDefinition& model, ModelSummary& summary) {
  const double range = model.reward_max - model.reward_min;
  const auto unscale = [&](Interval& interval, double origin) {
    interval = {origin + range * interval.value, origin + range * interval.low,
                origin + range * interval.high};
  };
  if (summary.outcomes > 0) summary.mean_reward = model.reward_min + range * summary.mean_reward;
  if (summary.lift) unscale(summary.lift->reward, 0);
  for (ExpertSummary& expert : summary.experts) {
    unscale(expert.estimate.reward, model.reward_min);
    if (expert.lift) unscale(*expert.lift, 0);
  }
}

}  // namespace

std::string_view name_of(Reliability reliability) {
  if (reliability == Reliability::sound) return "sound";
  return reliability == Reliability::too_few ? "too few decisions" : "advice not tried";
}

ModelSummary summarise(const ModelState& state, std::size_t most_experts) {
  ModelSummary summary;
  state.totals.summarise(summary);
  const Census census(state.experts);
  summary.expert_count = census.size();
  if (census.size() > 0) {
    const std::vector<double> weights = weigh_experts(state, census);
    for (const std::size_t expert : shortlist(weights, most_experts, census.baseline())) {
      summary.experts.push_back(describe(census, expert, weights[expert]));
    }
    if (census.baseline()) summary.lift = lift_over(census, *census.baseline());
    summary.regret_bound =
        std::sqrt(2 * static_cast<double>(summary.decisions) * summary.disagreement *
                  std::log(static_cast<double>(census.size())));
  }
  restore_units(*state.definition, summary);
  return summary;
}

}  // namespace fedbandit
