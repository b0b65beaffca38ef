#include "common/learning/summary.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "common/learning/knowledge.h"

namespace fedbandit {
namespace {

// Where a panel's members stand in the list of experts.
struct Listing {
  std::size_t first;
  std::size_t members;
  WeightedRewards served;
};

using Listings = std::vector<std::map<BlockId, Listing>>;  // By adviser, then by name and members.

bool is_blank(const Sum& sum) { return sum.layers().cluster.empty() && sum.layers().fresh.empty(); }

std::map<BlockId, Listing> list_experts(const Adviser& adviser,
                                        std::vector<ExpertSummary>& experts) {
  const std::vector<Roster> rosters = adviser.expert().rosters();
  std::map<BlockId, Listing> listings;
  for (const auto& [id, sum] : adviser.evidence().sums()) {
    const std::size_t members = Evidence::members_in(id.size);
    const bool rostered = std::ranges::find(rosters, id.name, &Roster::panel) != rosters.end();
    if (members == 0 || (is_blank(sum) && !rostered)) continue;
    const WeightedRewards served = Evidence::read(sum, members);
    listings[{id.name, members}] = {experts.size(), members, served};
    for (std::size_t member = 0; member < members; ++member) {
      experts.push_back({.name = expert_name(adviser.expert(), id.name, members, member),
                         .estimate = estimate_reward(Evidence::read(sum, member), served.w)});
    }
  }
  return listings;
}

// Calls visit(expert, advantage) for each expert that has been credited in the partition.
template <class Visit>
void for_each_advantage(const Knowledge& knowledge, const Listings& listings,
                        std::string_view partition, Visit&& visit) {
  const std::string prefix = weights_name(partition, "");
  std::vector<double> advantages;
  for (std::size_t adviser = 0; adviser < listings.size(); ++adviser) {
    const std::map<BlockId, Sum>& sums = knowledge.advisers[adviser].weights().sums();
    for (auto block = sums.lower_bound({prefix, 0});
         block != sums.end() && block->first.name.starts_with(prefix); ++block) {
      const auto& [id, gains] = *block;
      const auto listing = listings[adviser].find({id.name.substr(prefix.size()), id.size - 1});
      if (listing == listings[adviser].end() || is_blank(gains)) continue;
      read_advantages(gains, kCluster, advantages);
      for (std::size_t member = 0; member < advantages.size(); ++member) {
        visit(listing->second.first + member, advantages[member]);
      }
    }
  }
}

// The cluster view's weights as if every expert advised, averaged over the partitions' events.
void weigh_experts(const Knowledge& knowledge, const Listings& listings,
                   std::span<ExpertSummary> experts) {
  std::vector<std::pair<std::size_t, double>> credited;
  double everyone = 0;  // Weight that every expert gets, so that absent ones cost no time.
  double events = 0;
  for (const auto& [partition, moments] : knowledge.partitions.cluster_moments()) {
    if (moments[Moment::kEvents] < 1) continue;
    credited.clear();
    for_each_advantage(knowledge, listings, partition, [&](std::size_t expert, double advantage) {
      credited.emplace_back(expert, advantage);
    });
    const auto absent = static_cast<double>(experts.size() - credited.size());
    double top = absent > 0 ? 0 : std::numeric_limits<double>::lowest();
    for (const auto& entry : credited) top = std::max(top, entry.second);

    const double eta = rates_of(moments, *knowledge.definition).eta;
    const double newcomer = absent > 0 ? std::exp(-eta * top) : 0;
    double mass = absent * newcomer;
    for (auto& entry : credited) mass += entry.second = std::exp(eta * (entry.second - top));
    const double share = moments[Moment::kEvents] / mass;
    for (const auto& [expert, weight] : credited) {
      experts[expert].weight += share * (weight - newcomer);
    }
    everyone += share * newcomer;
    events += moments[Moment::kEvents];
  }
  for (ExpertSummary& expert : experts) {
    expert.weight = events > 0 ? std::max(expert.weight + everyone, 0.0) / events
                               : 1 / static_cast<double>(experts.size());
  }
}

void add_lifts(const Listings& listings, std::string_view baseline_name, ModelSummary& summary) {
  const auto found = std::ranges::find(summary.experts, baseline_name, &ExpertSummary::name);
  if (baseline_name.empty() || found == summary.experts.end()) return;
  const Estimate& baseline = found->estimate;

  std::vector<const WeightedRewards*> served(summary.experts.size());
  for (const auto& panels : listings) {
    for (const auto& [id, listing] : panels) {
      std::ranges::fill(std::span(served).subspan(listing.first, listing.members), &listing.served);
    }
  }
  const WeightedRewards& shared = *served[found - summary.experts.begin()];
  summary.lift = baseline;
  summary.lift->reward = difference(estimate_reward(shared, shared.w).reward, baseline.reward);
  for (std::size_t i = 0; i < served.size(); ++i) {
    ExpertSummary& expert = summary.experts[i];
    // Means over different requests cannot be compared. A bank's evidence lags by up to an eighth.
    const bool alike = std::abs(served[i]->w - shared.w) <= 0.15 * shared.w;
    if (alike && &expert != &*found) {
      expert.lift = difference(expert.estimate.reward, baseline.reward);
    }
  }
}

void restore_units(const ModelDefinition& model, ModelSummary& summary) {
  const double range = model.reward_max - model.reward_min;
  const auto unscale = [&](Interval& interval, double origin) {
    interval = {origin + range * interval.value, origin + range * interval.low,
                origin + range * interval.high};
  };
  if (summary.decisions > 0) summary.mean_reward = model.reward_min + range * summary.mean_reward;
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

ModelSummary summarise(const Knowledge& knowledge) {
  ModelSummary summary;
  knowledge.totals.summarise(summary);
  Listings listings;
  for (const Adviser& adviser : knowledge.advisers) {
    listings.push_back(list_experts(adviser, summary.experts));
  }
  if (!summary.experts.empty()) {
    weigh_experts(knowledge, listings, summary.experts);
    add_lifts(listings, knowledge.definition->baseline, summary);
    summary.regret_bound =
        std::sqrt(2 * static_cast<double>(summary.decisions) * summary.disagreement *
                  std::log(static_cast<double>(summary.experts.size())));
  }
  restore_units(*knowledge.definition, summary);
  return summary;
}

}  // namespace fedbandit
