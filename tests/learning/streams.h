#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "learner/definition/definition.h"

namespace fedbandit::testing {

// The mean reward of each action in each context: means[context * actions + action].
using Regime = std::vector<double>;

// Fixed experts and the rewards that they meet. Contexts are drawn evenly.
struct Stream {
  static constexpr std::size_t kContexts = 64;

  // Experts that pick at random, each once and for all in each context.
  Stream(std::size_t experts, std::size_t actions, std::uint64_t seed);

  // The action that one expert picks earns `high`, and the others `low`.
  [[nodiscard]] Regime favouring(std::size_t expert, double high, double low) const;
  // A model whose bank of linear experts gives these picks. `settings` are lines of TOML.
  [[nodiscard]] Definition model(const std::string& settings = "") const;

  std::size_t experts;
  std::size_t actions;
  std::uint64_t seed;
  std::vector<std::size_t> picks;  // [context * experts + expert]

  std::size_t events = 100'000;
  std::vector<Regime> regimes;
  std::function<std::size_t(std::size_t event, std::size_t site)> regime_at =
      [](std::size_t /*event*/, std::size_t /*site*/) { return 0; };
  bool noisy = true;  // Whether a reward is 0 or `scale`, as opposed to its mean.
  double scale = 1;   // Multiplies the rewards but not the regret.
};

Stream ordinary_losses(std::uint64_t seed);
Stream rare_clicks(std::uint64_t seed);
Stream tiny_rewards(std::uint64_t seed);
Stream noiseless_losses(std::uint64_t seed);
Stream silence_then_rewards(std::uint64_t seed);
Stream best_looks_worst_at_first(std::uint64_t seed);
Stream alternating_leaders(std::uint64_t seed);
Stream best_changes_halfway(std::uint64_t seed);
Stream two_sites_differ(std::uint64_t seed);
// A few thousand labelled rows and ten classifiers that mostly agree.
Stream similar_classifiers(std::uint64_t seed);

// How a stream is served. Its events go to the sites in turn.
struct Deployment {
  std::string settings;
  std::size_t sites = 1;
  enum : std::uint8_t {
    kMerged,
    kAlone,
    kPooled
  } nodes = kMerged;  // Pooled is one node for all the sites.
  // If not 0, rewards above 0 come this many events late and the others never come.
  std::size_t click_delay = 0;
};

// Regrets count each decision at its action's mean reward, which leaves out the reward's noise.
struct Result {
  double regret;           // Against the best single expert.
  double tracking_regret;  // Against the best expert of each regime.
  double bound;            // As the model reports it.
  double disagreement;
};

Result serve(const Stream& stream, const Deployment& deployment = {});
// The mean over the seeds from 1 up.
Result mean_result(Stream (*make)(std::uint64_t), std::uint64_t seeds,
                   const Deployment& deployment = {});

}  // namespace fedbandit::testing
