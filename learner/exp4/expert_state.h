#pragma once

#include <boost/unordered/unordered_node_map.hpp>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "learner/definition/definition.h"
#include "learner/exp4/group_advice.h"
#include "learner/exp4/group_weights.h"
#include "learner/exp4/snips.h"
#include "learner/experts/expert.h"

namespace fedbandit {

// What the learner keeps for one group.
class GroupState {
 public:
  GroupState(LocalSection& weights, LocalSection& snips, std::string_view name, std::size_t members)
      : name_(name), members_(members), section_(weights), snips_(snips, name, members) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  SnipsAccumulator& snips() { return snips_; }
  GroupWeights& weights(std::uint64_t partition);

  std::optional<std::size_t> baseline;  // The member that shadow mode follows.

 private:
  std::string name_;
  std::size_t members_;
  LocalSection& section_;
  SnipsAccumulator snips_;
  boost::unordered_node_map<std::uint64_t, GroupWeights> partitions_;
};

// One entry of a model's `experts`, with the states of its groups.
class ExpertState {
 public:
  static constexpr const char* kWeightsSection = "weights";
  static constexpr const char* kSnipsSection = "weights-evidence";

  ExpertState(const ExpertDefinition& expert, const ModelDefinition& model,
              LocalStatistics& statistics);

  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  [[nodiscard]] Expert& expert() const { return *expert_; }
  // Blocks are named by weights_name() in the first section and by the group in the second.
  [[nodiscard]] const LocalSection& weights() const { return weights_; }
  [[nodiscard]] const LocalSection& snips() const { return snips_; }

  // Null unless the group is among the expert's specs, is the baseline or has been seen by some
  // node.
  GroupState* find(std::string_view group, std::size_t members);
  GroupState& open(std::string_view group, std::size_t members);
  // Names past the limit are hashed to `limit` shared groups, so that a newcomer can earn weight
  // before any idle name has expired.
  GroupState& open_shared(std::string_view group, std::size_t members, std::size_t limit);

  // Which member of the group is the model's baseline, if any is.
  [[nodiscard]] std::optional<std::size_t> baseline_in(std::string_view group,
                                                       std::size_t members) const;

  // How many groups it keeps state for, apart from those that the expert declares.
  [[nodiscard]] std::size_t named() const { return snips_.sums().size() - declared_; }

 private:
  const ModelDefinition& model_;
  std::uint64_t fingerprint_;
  std::unique_ptr<Expert> expert_;
  LocalSection& weights_;
  LocalSection& snips_;
  std::size_t declared_ = 0;
  boost::unordered_node_map<std::uint64_t, GroupState> groups_;
  // Finding it means naming every member of a bank, so the answer is kept.
  mutable std::map<BlockId, std::optional<std::size_t>> baselines_;
};

std::string weights_name(std::string_view partition, std::string_view group);
std::pair<std::string_view, std::string_view> split_weights_name(std::string_view name);

}  // namespace fedbandit
