#include "tests/learning/streams.h"

#include <algorithm>
#include <deque>
#include <format>

#include "learner/config/model_reader.h"
#include "tests/learning/rig.h"

namespace fedbandit::testing {
namespace {

constexpr std::size_t kContexts = Stream::kContexts;

std::string npy_file(const std::string& shape, std::span<const float> values) {
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (" + shape + "), }";
  header.resize(117, ' ');
  return std::string("\x93NUMPY\1\0\x76\0", 10) + header + '\n' +
         std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes());
}

Stream one_best(std::uint64_t seed, double high, double low) {
  Stream stream(32, 10, seed);
  stream.regimes = {stream.favouring(0, high, low)};
  return stream;
}

void change_at(Stream& stream, std::size_t change, Regime after) {
  stream.regimes.push_back(std::move(after));
  stream.regime_at = [change](std::size_t event, std::size_t /*site*/) { return event >= change; };
}

// The contexts, which are one-hot arrays, as queries that any node can decide.
struct Contexts {
  explicit Contexts(const Model& model) : requests(kContexts), queries(kContexts) {
    for (std::size_t context = 0; context < kContexts; ++context) {
      std::vector<double> hot(kContexts);
      hot[context] = 1;
      requests[context].context.add_numbers("x", hot);
      model.prepare(requests[context], queries[context]);
    }
    for (std::size_t i = 0; i < queries[0].action_count(); ++i) {
      action_numbers.push_back(std::stoul(queries[0].action(i).id));
    }
  }

  std::vector<Request> requests;
  std::vector<Query> queries;
  std::vector<std::size_t> action_numbers;
};

// visits[regime * kContexts + context] says how often each came up.
Result regrets(const Stream& stream, std::span<const double> visits, double earned) {
  std::vector<double> totals(stream.experts);
  double tracked = 0;
  for (std::size_t regime = 0; regime < stream.regimes.size(); ++regime) {
    double best = 0;
    for (std::size_t expert = 0; expert < stream.experts; ++expert) {
      double total = 0;
      for (std::size_t context = 0; context < kContexts; ++context) {
        const std::size_t pick = stream.picks[context * stream.experts + expert];
        total += visits[regime * kContexts + context] *
                 stream.regimes[regime][context * stream.actions + pick];
      }
      totals[expert] += total;
      best = std::max(best, total);
    }
    tracked += best;
  }
  return {.regret = std::ranges::max(totals) - earned, .tracking_regret = tracked - earned};
}

struct Click {
  std::size_t due;
  Rig* node;
  const Query* query;
  Decision decision;
  Feedback feedback;
};

}  // namespace

Stream::Stream(std::size_t experts, std::size_t actions, std::uint64_t seed)
    : experts(experts), actions(actions), seed(seed), picks(kContexts * experts) {
  for (std::size_t i = 0; i < picks.size(); ++i) picks[i] = random_at(~seed, i) % actions;
}

Regime Stream::favouring(std::size_t expert, double high, double low) const {
  Regime means(kContexts * actions, low);
  for (std::size_t context = 0; context < kContexts; ++context) {
    means[context * actions + picks[context * experts + expert]] = high;
  }
  return means;
}

Definition Stream::model(const std::string& settings) const {
  std::vector<float> weights(experts * actions * kContexts);
  for (std::size_t i = 0; i < picks.size(); ++i) {
    weights[(i % experts * actions + picks[i]) * kContexts + i / experts] = 1;
  }
  std::string ids;
  for (std::size_t action = 0; action < actions; ++action) ids += std::format("'{}',", action);
  const std::string shape = std::format("{}, {}, {}", experts, actions, kContexts);
  return parse_model(
      {.name = "test",
       .toml = std::format("{}\nactions = [{}]\n"
                           "experts = [{{kind = 'linear', weights = 'bank', features = 'x'}}]",
                           settings, ids),
       .files = {{"bank", std::make_shared<std::string>(npy_file(shape, weights))}}});
}

Stream ordinary_losses(std::uint64_t seed) { return one_best(seed, 0.6, 0.4); }

Stream rare_clicks(std::uint64_t seed) { return one_best(seed, 0.02, 0.01); }

Stream tiny_rewards(std::uint64_t seed) {
  Stream stream = ordinary_losses(seed);
  stream.scale = 0.01;
  return stream;
}

Stream noiseless_losses(std::uint64_t seed) {
  Stream stream = one_best(seed, 1, 0);
  stream.noisy = false;
  return stream;
}

Stream silence_then_rewards(std::uint64_t seed) {
  Stream stream = one_best(seed, 0, 0);
  change_at(stream, stream.events / 3, stream.favouring(0, 0.7, 0.3));
  return stream;
}

Stream best_looks_worst_at_first(std::uint64_t seed) {
  Stream stream = one_best(seed, 0.1, 0.5);
  change_at(stream, stream.events / 3, stream.favouring(0, 0.9, 0.5));
  return stream;
}

Stream alternating_leaders(std::uint64_t seed) {
  Stream stream = noiseless_losses(seed);
  stream.regimes.push_back(stream.favouring(1, 1, 0));
  // Each leader stays just long enough to take over the lead.
  stream.regime_at = [](std::size_t event, std::size_t /*site*/) { return (event + 50) / 100 % 2; };
  return stream;
}

Stream best_changes_halfway(std::uint64_t seed) {
  Stream stream = one_best(seed, 0.7, 0.3);
  stream.events = 400'000;
  change_at(stream, stream.events / 2, stream.favouring(1, 0.7, 0.3));
  return stream;
}

Stream two_sites_differ(std::uint64_t seed) {
  Stream stream = ordinary_losses(seed);
  stream.regimes.push_back(stream.favouring(1, 0.6, 0.4));
  stream.regime_at = [](std::size_t /*event*/, std::size_t site) { return site < 2; };
  return stream;
}

Stream similar_classifiers(std::uint64_t seed) {
  Stream stream(10, 6, seed);
  stream.events = 4'000;
  stream.noisy = false;
  stream.regimes = {Regime(kContexts * stream.actions)};
  for (std::size_t context = 0; context < kContexts; ++context) {
    stream.regimes[0][context * stream.actions] = 1;
    const double difficulty = static_cast<double>(context) / kContexts;
    for (std::size_t expert = 0; expert < stream.experts; ++expert) {
      const std::size_t i = context * stream.experts + expert;
      const double skill = 0.85 - 0.02 * static_cast<double>(expert);
      if (difficulty < skill + 0.6 * (unit_interval(random_at(seed, i)) - 0.5)) stream.picks[i] = 0;
    }
  }
  return stream;
}

Result serve(const Stream& stream, const Deployment& deployment) {
  const bool pooled = deployment.nodes == Deployment::kPooled;
  Cluster cluster(stream.model(deployment.settings), pooled ? 1 : deployment.sites);
  const Contexts contexts(cluster.node(0).model());
  std::vector<double> visits(stream.regimes.size() * kContexts);
  std::deque<Click> clicks;
  Decision decision;
  Feedback feedback;
  double earned = 0;
  for (std::size_t event = 0; event < stream.events; ++event) {
    const auto random = [&](std::size_t use) {
      return random_at(stream.seed << 32, 3 * event + use);
    };
    const std::size_t site = event % deployment.sites;
    const std::size_t regime = stream.regime_at(event, site);
    const std::size_t context = random(0) % kContexts;
    const Query& query = contexts.queries[context];
    Rig& node = cluster.node(pooled ? 0 : site);
    node.decide(query, random(1), decision);

    const double mean =
        stream.regimes[regime][context * stream.actions + contexts.action_numbers[decision.action]];
    earned += mean;
    ++visits[regime * kContexts + context];
    feedback.reward = stream.scale * (stream.noisy ? unit_interval(random(2)) < mean : mean);
    if (deployment.click_delay == 0) {
      node.model().count_settled(query, decision, feedback);
    } else {
      node.model().count(query, decision);
      const std::size_t due = event + deployment.click_delay;
      if (feedback.reward > 0) clicks.push_back({due, &node, &query, decision, feedback});
      if (!clicks.empty() && clicks.front().due == event) {
        const Click& click = clicks.front();
        click.node->model().settle(*click.query, click.decision, click.feedback);
        clicks.pop_front();
      }
    }
    if (deployment.sites > 1 && deployment.nodes == Deployment::kMerged) cluster.merge_if_due(site);
  }
  Result result = regrets(stream, visits, earned);
  const ModelSummary summary = cluster.node(0).model().summary();
  result.bound = summary.regret_bound;
  result.disagreement = summary.disagreement;
  return result;
}

Result mean_result(Stream (*make)(std::uint64_t), std::uint64_t seeds,
                   const Deployment& deployment) {
  Result mean{};
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const Result result = serve(make(seed), deployment);
    for (const auto field :
         {&Result::regret, &Result::tracking_regret, &Result::bound, &Result::disagreement}) {
      mean.*field += result.*field / static_cast<double>(seeds);
    }
  }
  return mean;
}

}  // namespace fedbandit::testing
