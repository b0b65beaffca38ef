#include "learner/exp4/group_weights.h"

#include <algorithm>
#include <format>

#include "learner/exp4/kernels.h"

namespace fedbandit {

GroupWeights::GroupWeights(LocalSection& section, std::string_view name, std::size_t members)
    : gains_(section.sum(name, members + 1)),
      header_(section.cache(std::format("standing/{}/{}", members, name))),
      lanes_(section.cache(std::format("weights/{}/{}", members, name))),
      history_(section.cache(std::format("recent/{}/{}", members, name))) {
  if (header_.read<Header>().size() == 1 && this->members().size() == members) return;
  header_.edit<Header>(1)[0] = {.changes = -1};
  std::ranges::fill(lanes_.edit<Lanes>(members), Lanes{1, 1, 1, 1});
}

void GroupWeights::recompute(const PolicyParameters& parameters, Scratch& scratch) {
  Header& header = header_.edit<Header>(1)[0];
  const std::size_t size = members().size();
  scratch.weights.resize(size * kViews);
  const auto weigh = [&](View view) {
    const std::span<float> weights = std::span(scratch.weights).subspan(view * size, size);
    const Softmax softmax = exponentiate(scratch.advantages, parameters.eta[view], weights);
    header.normaliser.top[view] = softmax.top;
    header.normaliser.mass[view] = softmax.mass;
  };
  read_advantages(gains_, kSite, scratch.advantages);
  weigh(kSite);
  read_advantages(gains_, kCluster, scratch.advantages);
  weigh(kCluster);
  if (parameters.changes < header.changes) history_.edit<double>(0);  // The partition began again.
  decay(parameters.events - header.events, scratch.advantages);
  weigh(kRecent);
  header.changes = parameters.changes;
  header.events = parameters.events;

  const std::span<Lanes> lanes = lanes_.edit<Lanes>(size);
  const float* weights = scratch.weights.data();
  for (std::size_t i = 0; i < size; ++i) {
    lanes[i] = Lanes{weights[i], weights[size + i], weights[2 * size + i], 1};
  }
}

// Turns the cluster's advantages into the recent ones.
void GroupWeights::decay(double events, std::span<double> advantages) {
  const std::size_t size = advantages.size();
  double* seen = history_.edit<double>(2 * size).data();
  double* recent = seen + size;
  const ExponentialDecay decay(events);
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) {
    recent[i] = decay(recent[i], advantages[i] - seen[i]);
    seen[i] = advantages[i];
    advantages[i] = recent[i];
  }
}

void read_advantages(const Sum& gains, View view, std::vector<double>& advantages) {
  const std::size_t members = gains.size() - 1;
  advantages.resize(members);
  view == kSite ? gains.read_site(advantages) : gains.read_cluster(advantages);
  const double mixture = view == kSite ? gains.site(members) : gains.cluster(members);
  double* values = advantages.data();
#pragma omp simd
  for (std::size_t i = 0; i < members; ++i) values[i] -= mixture;
}

}  // namespace fedbandit
