#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "learner/exp4/model.h"

namespace fedbandit::testing {

// `settings` are lines of TOML. The experts are the supplied ones unless they name others.
Definition define(const std::string& settings = "");

// A request for the actions "a", "b" and "c", in which each named expert advises one of them.
Request advised(const std::vector<std::pair<std::string, std::string>>& picks);

// A decision with what it was made for.
struct Answer {
  [[nodiscard]] const std::string& action() const { return query.action(decision.action).id; }
  [[nodiscard]] double probability_of(std::string_view id) const {
    return decision.probabilities[query.find_action(hash(id)).value()];
  }

  std::unique_ptr<Request> request;
  Query query;
  Decision decision;
};

// A model with its statistics, as a node has them.
class Rig {
 public:
  explicit Rig(Definition definition, const Limits& limits = {}, std::uint64_t seed = 0);

  Model& model() { return *model_; }
  LocalStatistics& statistics() { return *statistics_; }

  void decide(const Query& query, std::uint64_t random_bits, Decision& decision);
  // Decides with the next random bits, and counts nothing.
  Answer ask(Request request);
  // Decides, and rewards `good` with 1 and the other actions with 0.
  Answer play(Request request, std::string_view good);
  void count(const Answer& answer) { model_->count(answer.query, answer.decision); }
  void settle(const Answer& answer, const Feedback& feedback) {
    model_->settle(answer.query, answer.decision, feedback);
  }

  // Starts again from nothing but what storage would have been given.
  void restart(Definition definition = nullptr);

  [[nodiscard]] ExpertSummary expert(std::string_view name) const;
  [[nodiscard]] std::vector<double> weights() const;

 private:
  Limits limits_;
  std::uint64_t seed_;
  std::uint64_t asked_ = 0;
  std::unique_ptr<LocalStatistics> statistics_ = std::make_unique<LocalStatistics>();
  LocalStatistics saved_;
  std::unique_ptr<Model> model_;
};

// Nodes and the sum of what they have sent.
class Cluster {
 public:
  Cluster(const Definition& definition, std::size_t nodes, const Limits& limits = {});

  Rig& node(std::size_t index) { return nodes_[index]; }
  [[nodiscard]] const SufficientStatistics& total() const { return total_; }

  void merge(std::size_t index);
  // When the cluster seems to have grown by a tenth, or by what stands for a merge interval.
  void merge_if_due(std::size_t index);

 private:
  std::vector<Rig> nodes_;
  std::vector<std::uint64_t> merged_;
  SufficientStatistics total_;
};

}  // namespace fedbandit::testing
