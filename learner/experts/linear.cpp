
#include <absl/strings/str_join.h>

#include <algorithm>
#include <format>
#include <optional>

#include "common/base/error.h"
#include "learner/definition/actions.h"
#include "learner/experts/kind.h"
#include "learner/experts/npy.h"
#include "learner/kernels/bank.h"

namespace fedbandit {
namespace {

constexpr std::size_t kMostMembers = 100'000;

NpyArray read_weights(const std::string& file, const Settings& setting) {
  try {
    NpyArray array(file);
    const std::vector<std::size_t>& shape = array.shape();
    if (shape.size() == 3 && std::ranges::min(shape) > 0 && shape[0] <= kMostMembers &&
        shape[2] <= BankWeights::kMostFeatures) {
      return array;
    }
    throw Error(std::format(
        "the shape is ({}); save an array of shape (experts, actions, features), with 1 to {} "
        "experts and 1 to {} features",
        absl::StrJoin(shape, ", "), kMostMembers, BankWeights::kMostFeatures));
  } catch (const Error& error) {
    setting.refuse(error.what());
  }
}

// The keys of the actions along the weights' second axis.
std::vector<std::uint64_t> read_action_axis(const ExpertSetup& setup, std::size_t length) {
  if (setup.settings.find("actions") == nullptr && setup.listed_actions.empty()) {
    setup.settings.refuse(
        "name the weights' actions, in order, with `actions` here or in the model");
  }
  const Settings::List listed(setup.listed_actions.begin(), setup.listed_actions.end());
  Settings& actions = setup.settings.get("actions", Settings(listed));
  check_action_list(actions);
  if (actions.list().size() != length) {
    actions.refuse(std::format("the weights have {} actions but {} are listed; list one for each",
                               length, actions.list().size()));
  }
  std::vector<std::uint64_t> keys;
  for (Settings& id : actions.list()) keys.push_back(hash(read_action_id(id)));
  return keys;
}

}  // namespace

// A bank of fixed linear policies, which advise together as one group.
class LinearExpert final : public Expert {
 public:
  explicit LinearExpert(const ExpertSetup& setup)
      : name_(setup.name),
        field_(setup.settings.get("features").name()),
        file_(setup.open(setup.settings.get("weights"))),
        array_(read_weights(*file_, setup.settings.get("weights"))),
        action_keys_(read_action_axis(setup, array_.shape()[1])) {
    if (const Settings* setting = setup.settings.find("temperature")) {
      temperature_ = setting->number(1e-12, 1e12);
    }
  }

  void attach(StatisticsScope /*memory*/) override {
    BankWeights weights{members(), action_keys_.size(), features(), array_.to_floats()};
    if (temperature_) {
      softmax_.emplace(weights, *temperature_);
    } else {
      argmax_.emplace(std::move(weights));
    }
  }

  void check(const Query& query) const override {
    const std::size_t length = query.context().find_numbers(field_).size();
    if (length == features() || (length == 0 && !query.context().find_category(field_))) return;
    throw Error(std::format("context: {} has {} numbers; send an array of {}, as expert {} needs",
                            quote(field_), length, features(), quote(name_)));
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    if (action_sets_.size() < queries.size()) action_sets_.resize(queries.size());
    pick_jobs_.clear();
    share_jobs_.clear();
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const std::span<const double> context = queries[i]->context().find_numbers(field_);
      if (context.size() != features()) continue;
      ActionSet& action_set = action_sets_[i];
      if (action_set.key != queries[i]->action_set_key()) match(*queries[i], action_set);
      if (action_set.offered.empty()) continue;
      ExpertGroup& group = advice[i].add(name_, members());
      if (softmax_) {
        group.actions = action_set.offered;
        group.shares.resize(action_set.offered.size() * members());
        share_jobs_.push_back({context, action_set.labels, group.shares.data()});
      } else {
        group.picks.resize(members());
        pick_jobs_.push_back({context, action_set.labels, group.picks.data()});
      }
    }
    if (!share_jobs_.empty()) softmax_->run(share_jobs_);
    if (!pick_jobs_.empty()) argmax_->run(pick_jobs_);
  }

  [[nodiscard]] std::vector<GroupSpec> group_specs() const override { return {{name_, members()}}; }

 private:
  // Where a query has the bank's actions.
  struct ActionSet {
    std::optional<std::uint64_t> key;
    std::vector<std::int32_t> labels;
    std::vector<ActionIndex> offered;
  };

  [[nodiscard]] std::size_t members() const { return array_.shape()[0]; }
  [[nodiscard]] std::size_t features() const { return array_.shape()[2]; }

  void match(const Query& query, ActionSet& action_set) const {
    action_set.key = query.action_set_key();
    action_set.labels.clear();
    action_set.offered.clear();
    for (const std::uint64_t key : action_keys_) {
      const std::optional<ActionIndex> index = query.find_action(key);
      action_set.labels.push_back(index ? *index : kNotOffered);
      if (index) action_set.offered.push_back(*index);
    }
  }

  std::string name_;
  std::string field_;
  std::shared_ptr<const std::string> file_;
  NpyArray array_;
  std::vector<std::uint64_t> action_keys_;
  std::optional<double> temperature_;

  std::optional<ArgmaxBank> argmax_;
  std::optional<SoftmaxBank> softmax_;
  std::vector<ActionSet> action_sets_;  // One for each place in a batch.
  std::vector<ArgmaxBank::Job> pick_jobs_;
  std::vector<SoftmaxBank::Job> share_jobs_;
};

template std::unique_ptr<Expert> construct<LinearExpert>(const ExpertSetup&);

}  // namespace fedbandit
