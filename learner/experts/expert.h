#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "learner/definition/definition.h"
#include "learner/experts/advice.h"
#include "learner/request/query.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// A change to what is known of one action in one query. Rewards are scaled to [0, 1]. A decision
// is first taught with the default reward (count 1), a late reward as the difference (count 0),
// and a cancellation as the opposite of the first (count -1), so sums must be linear in both.
struct TrainingExample {
  const Query& query;
  ActionIndex action;
  double count;
  double reward;
  double probability;         // With which the action was chosen.
  std::uint64_t random_bits;  // The same in every example of one decision.
  // Of a reward that was reported, not assumed: how many decisions this node has counted since.
  std::optional<std::uint64_t> age;
};

struct GroupSpec {
  std::string group;
  std::size_t members;
};

// One entry of a model's `experts`, which may stand for many of EXP4's experts. It is called from
// one thread, and may start an OpenMP region when the work is large.
class Expert {
 public:
  virtual ~Expert() = default;

  // Throws Error if the query is malformed for this expert. advise() never throws.
  virtual void check(const Query& /*query*/) const {}
  // Adds to advice[i], which is empty, the groups for queries[i].
  virtual void advise(std::span<const Query* const> queries, std::span<Advice> advice) = 0;

  // The groups known before any request, so that they are listed from the start. This and
  // member_name() are the only calls that may come before attach().
  [[nodiscard]] virtual std::vector<GroupSpec> group_specs() const { return {}; }
  // What users see, where a group has several members.
  [[nodiscard]] virtual std::string member_name(std::string_view group, std::size_t member) const {
    return std::string(group) + "[" + std::to_string(member) + "]";
  }

  // For experts that learn. attach() comes before the first query, and hands over all the state
  // that the expert may keep: whatever is not in there is lost at a restart.
  // NOLINTNEXTLINE(performance-unnecessary-value-param): an expert that learns may keep it.
  virtual void attach(StatisticsScope /*memory*/) {}
  virtual void learn(const TrainingExample& /*example*/) {}
};

// Throws Error if the kind is unknown or its settings are wrong.
std::unique_ptr<Expert> make_expert(const ExpertDefinition& expert, const ModelDefinition& model);

}  // namespace fedbandit
