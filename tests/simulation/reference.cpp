#include "tests/simulation/reference.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::simulation {
namespace {

bool close(double a, double b) { return std::abs(a - b) <= 1e-9 * (1 + std::abs(a)); }

bool same_section(const SufficientStatistics::value_type& a,
                  const SufficientStatistics::value_type& b) {
  return a.first == b.first &&
         std::ranges::equal(a.second.blocks, b.second.blocks, [](const auto& x, const auto& y) {
           return x.first == y.first && std::ranges::equal(x.second, y.second, close);
         });
}

}  // namespace

void NodeTruth::follow_journal(std::uint64_t end) {
  const auto earlier_run = std::exchange(run, NodeTruth().run);
  for (const Journalled& entry : *earlier_run) {
    if (entry.fact < horizon || entry.journal_end > end) continue;
    models.at(entry.model).fresh.push_back(entry.fact);
    horizon = entry.fact + 1;
  }
}

FactIds NodeTruth::Model::all() const {
  FactIds ids = merged;
  ids.append_range(sealed);
  ids.append_range(fresh);
  return ids;
}

void History::check(const LocalModel& local, const FactIds& learnt) const {
  const ModelDefinition& definition = *local.definition();
  Fact total;
  for (const FactId id : learnt) {
    const Fact& fact = facts[id];
    if (fact.learner != definition.learner_fingerprint) continue;
    total.decisions += fact.decisions;
    total.rewards += fact.rewards;
    for (std::size_t i = 0; i < kExperts.size(); ++i) total.gains[i] += fact.gains[i];
  }
  const ModelSummary summary = local.model->summary();
  require(summary.rewards == total.rewards, "each reward counts exactly once");
  require(summary.decisions == total.decisions, "each decision counts exactly once");

  ByExpert weights{};
  for (const ExpertSummary& expert : summary.experts) {
    require(std::isfinite(expert.weight), "every weight is finite");
    const auto* const named = std::ranges::find(kExperts, expert.name);
    if (named != kExperts.end()) weights[named - kExperts.begin()] = expert.weight;
  }
  if (definition.algorithm != Algorithm::exp4 || total.decisions == 0) return;
  // Other experts may come and go, but these three always advise, which fixes their ratios.
  for (std::size_t i = 1; i < kExperts.size(); ++i) {
    require(close(std::log(weights[i] / weights[0]),
                  *definition.eta * (total.gains[i] - total.gains[0])),
            "a reward is learnt with the probability and the advice of its own decision");
  }
}

bool same_sums(const ModelSet& first, const ModelSet& second) {
  return std::ranges::equal(first, second, [](const auto& a, const auto& b) {
    return a.second.definition()->fingerprint == b.second.definition()->fingerprint &&
           std::ranges::equal(cluster_view(a.second.statistics), cluster_view(b.second.statistics),
                              same_section);
  });
}

}  // namespace fedbandit::simulation
