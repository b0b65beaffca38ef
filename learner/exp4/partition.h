#pragma once

#include <boost/unordered/unordered_node_map.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "learner/definition/definition.h"
#include "learner/exp4/fixed_share.h"
#include "learner/exp4/outcome.h"
#include "learner/exp4/rates.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// What decisions are made with until the next refresh.
struct PolicyParameters {
  double changes = -1;  // The moment of that name at the refresh, by which weights are dated.
  double events = 0;
  ByView eta{};
  ByView trust{};
  double exploration = 0;
  double implicit_exploration = 0;
  std::optional<double> reward_baseline;  // Empty until there has been an event.
  double baseline_gap = 0;
};

// The learner's state for one value of `partition_by`, apart from the weights.
class Partition {
 public:
  Partition(const ModelDefinition& model, LocalSection& section, std::uint64_t key);

  [[nodiscard]] std::uint64_t key() const { return key_; }
  // Refreshed first, if enough has been learnt since the last time.
  const PolicyParameters& parameters();

  void count_decision() { moments_.add()[Moment::kDecisions] += 1; }
  void learn(const Outcome& change, double disagreement, double log_experts);
  void credit_views(const ByView& advantages);

 private:
  struct State {
    PolicyParameters parameters;
    FixedShare fixed_share;
    Moments seen{};
    Moments recent{};
  };

  State& edit() { return cache_.edit<State>(1)[0]; }
  void refresh(State& state) const;

  const ModelDefinition& model_;
  std::uint64_t key_;
  Sum& moments_;
  LocalCache& cache_;
};

// A model's partitions. Values that come after the limit has been reached share one.
class Partitions {
 public:
  static constexpr const char* kSection = "moments";

  Partitions(const ModelDefinition& model, LocalSection& section, std::size_t limit)
      : model_(model), section_(section), limit_(limit) {}

  Partition& of(const Features& context);
  Partition& at(std::uint64_t key);

  // Every partition that any node has learnt in, by the name of its blocks.
  [[nodiscard]] ByName<Moments> cluster_moments() const;

 private:
  const ModelDefinition& model_;
  LocalSection& section_;
  std::size_t limit_;
  boost::unordered_node_map<std::uint64_t, Partition> open_;
};

// Blocks are named by a hash of the value, which is part of a context and stays on its node.
std::string partition_name(std::uint64_t key);

}  // namespace fedbandit
