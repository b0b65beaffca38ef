#include "learner/exp4/partition.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

namespace fedbandit {
namespace {

constexpr std::uint64_t kMissing = 0;
constexpr std::uint64_t kOverflow = 1;

// The mixer has only three views to choose from, and its rate must not decay while worlds change.
constexpr double kTrustRate = 4;

std::uint64_t key_of(const Features& context, std::string_view field) {
  if (field.empty()) return kMissing;
  if (const auto category = context.find_category(field)) return hash(*category);
  std::uint64_t key = kMissing;
  for (const double number : context.find_numbers(field)) {
    // Adding 0 turns -0 into 0.
    if (!std::isnan(number)) key = random_at(key, std::bit_cast<std::uint64_t>(number + 0.0));
  }
  return key;
}

// Refreshing costs more than deciding, and once much is known a few events change little.
double changes_between_refreshes(const ModelDefinition& model, double changes) {
  return model.algorithm == Algorithm::exp4 ? 1 : std::clamp(changes / 256, 1.0, 16.0);
}

// Moves the baseline from the cluster's mean reward to this site's. Implicit exploration makes
// untried advice look as if it earned the baseline, so a baseline that is too low shuts that advice
// out, while one that is too high only explores. So it rises with the recent mean but does not fall
// with it, and the views are held to the best of the three means: a site that lags behind soon
// tries its own view.
void localise_baseline(const std::array<Moments, kViews>& moments, PolicyParameters& parameters) {
  constexpr double kPriorEvents = 30;
  const double cluster = *parameters.reward_baseline;
  const auto mean = [&](View view) {
    return (moments[view][Moment::kReward] + kPriorEvents * cluster) /
           (std::max(moments[view][Moment::kEvents], 0.0) + kPriorEvents);
  };
  const double site = mean(kSite);
  const double recent = mean(kRecent);
  parameters.reward_baseline = site + std::max(recent - cluster, 0.0);
  parameters.baseline_gap = std::max({cluster, site, recent}) - *parameters.reward_baseline;
}

}  // namespace

Partition::Partition(const ModelDefinition& model, LocalSection& section, std::uint64_t key)
    : model_(model),
      key_(key),
      moments_(section.sum(partition_name(key), Moment::kCount)),
      cache_(section.cache(partition_name(key))) {
  if (cache_.read<State>().size() != 1) refresh(edit() = {});
}

const PolicyParameters& Partition::parameters() {
  const PolicyParameters& parameters = cache_.read<State>()[0].parameters;
  const double changes = moments_.cluster(Moment::kChanges);
  if (std::abs(changes - parameters.changes) >= changes_between_refreshes(model_, changes)) {
    refresh(edit());
  }
  return parameters;
}

void Partition::learn(const Outcome& change, double disagreement, double log_experts) {
  const std::span<double> moments = moments_.add();
  moments[Moment::kChanges] += 1;
  moments[Moment::kEvents] += change.count;
  moments[Moment::kReward] += change.reward;
  moments[Moment::kSquare] += change.square;
  moments[Moment::kUpside] += change.upside;
  moments[Moment::kUpsideSquare] += change.upside_square;
  moments[Moment::kDisagreement] += change.count * disagreement;
  moments[Moment::kLogExperts] += change.count * log_experts;
}

void Partition::credit_views(const ByView& advantages) { edit().fixed_share.credit(advantages); }

void Partition::refresh(State& state) const {
  std::array<Moments, kViews> moments;
  moments_.read_cluster(moments[kCluster]);
  const Moments& cluster = moments[kCluster];
  PolicyParameters& parameters = state.parameters;
  parameters = {.changes = cluster[Moment::kChanges], .events = cluster[Moment::kEvents]};
  if (parameters.events >= 1)
    parameters.reward_baseline = cluster[Moment::kReward] / parameters.events;
  if (model_.algorithm == Algorithm::exp4) {
    parameters.eta[kCluster] = rates_of(cluster, model_).eta;
    parameters.trust[kCluster] = 1;
    return;
  }

  moments_.read_site(moments[kSite]);
  // The partition has expired, and begun again.
  if (parameters.changes < state.seen[Moment::kChanges]) state.seen = state.recent = {};
  const ExponentialDecay decay(parameters.events - state.seen[Moment::kEvents]);
  for (std::size_t i = 0; i < Moment::kCount; ++i) {
    state.recent[i] = decay(state.recent[i], cluster[i] - state.seen[i]);
  }
  state.seen = cluster;
  moments[kRecent] = state.recent;

  if (parameters.reward_baseline) localise_baseline(moments, parameters);

  std::array<Rates, kViews> rates;
  for (std::size_t view = 0; view < kViews; ++view) rates[view] = rates_of(moments[view], model_);
  state.fixed_share.update(kTrustRate * rates[kRecent].eta);
  parameters.trust = state.fixed_share.trust();
  for (std::size_t view = 0; view < kViews; ++view) {
    parameters.eta[view] = rates[view].eta;
    parameters.exploration += parameters.trust[view] * rates[view].exploration;
    parameters.implicit_exploration += parameters.trust[view] * rates[view].implicit_exploration;
  }
}

Partition& Partitions::of(const Features& context) {
  const std::uint64_t key = key_of(context, model_.partition_by);
  if (const auto found = open_.find(key); found != open_.end()) return found->second;
  const bool admitted =
      section_.sums().size() < limit_ || section_.find(partition_name(key), Moment::kCount);
  return at(admitted ? key : kOverflow);
}

Partition& Partitions::at(std::uint64_t key) {
  return open_.try_emplace(key, model_, section_, key).first->second;
}

ByName<Moments> Partitions::cluster_moments() const {
  ByName<Moments> all;
  for (const auto& [id, sum] : section_.sums()) {
    if (id.size == Moment::kCount) sum.read_cluster(all[id.name]);
  }
  return all;
}

std::string partition_name(std::uint64_t key) { return std::format("{:x}", key); }

}  // namespace fedbandit
