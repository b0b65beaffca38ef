#pragma once

#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "learner/definition/definition.h"
#include "learner/exp4/evidence.h"
#include "learner/exp4/voice.h"
#include "learner/exp4/weights.h"
#include "learner/experts/expert.h"

namespace fedbandit {

// What the learner keeps for one panel.
class Account {
 public:
  Account(LocalSection& weights, LocalSection& evidence, std::string_view name, std::size_t members)
      : name_(name), members_(members), section_(weights), evidence_(evidence, name, members) {}

  [[nodiscard]] const std::string& name() const { return name_; }
  Evidence& evidence() { return evidence_; }
  Weights& weights(std::uint64_t partition);

  std::optional<std::size_t> baseline;  // The member that shadow mode follows.

 private:
  std::string name_;
  std::size_t members_;
  LocalSection& section_;
  Evidence evidence_;
  absl::node_hash_map<std::uint64_t, Weights> partitions_;
};

// One entry of a model's `experts`, with the accounts of its panels.
class Adviser {
 public:
  static constexpr const char* kWeightsSection = "weights";
  static constexpr const char* kEvidenceSection = "weights-evidence";

  Adviser(const ExpertDefinition& expert, const ModelDefinition& model, LocalTally& tally);

  [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }
  [[nodiscard]] Expert& expert() const { return *expert_; }
  // Blocks are named by weights_name() in the first section and by the panel in the second.
  [[nodiscard]] const LocalSection& weights() const { return weights_; }
  [[nodiscard]] const LocalSection& evidence() const { return evidence_; }

  // Null unless the panel is on the expert's roster, is the baseline or has been seen by some node.
  Account* find(std::string_view panel, std::size_t members);
  Account& open(std::string_view panel, std::size_t members);
  // Names past the limit are hashed to `limit` shared accounts, so that a newcomer can earn weight
  // before any idle name has expired.
  Account& open_shared(std::string_view panel, std::size_t members, std::size_t limit);

  // Which member of the panel is the model's baseline, if any is.
  [[nodiscard]] std::optional<std::size_t> baseline_in(std::string_view panel,
                                                       std::size_t members) const;

  // How many panels have accounts, apart from those on the roster.
  [[nodiscard]] std::size_t named() const { return evidence_.sums().size() - rostered_; }

 private:
  const ModelDefinition& model_;
  std::uint64_t fingerprint_;
  std::unique_ptr<Expert> expert_;
  LocalSection& weights_;
  LocalSection& evidence_;
  std::size_t rostered_ = 0;
  absl::node_hash_map<std::uint64_t, Account> accounts_;
  // Finding it means naming every member of a bank, so the answer is kept.
  mutable std::map<BlockId, std::optional<std::size_t>> baselines_;
};

std::string weights_name(std::string_view partition, std::string_view panel);
std::pair<std::string_view, std::string_view> split_weights_name(std::string_view name);

}  // namespace fedbandit
