#include "learner/experts/kind.h"
#include "learner/experts/learned/portfolio.h"

namespace fedbandit {

// The experts that learn from the rewards. They take no settings.
class LearnedExpert final : public Expert {
 public:
  explicit LearnedExpert(const ExpertSetup& setup)
      : name_(setup.name), full_feedback_(setup.model.full_feedback) {
    const ModelDefinition& model = setup.model;
    default_reward_ = (model.default_reward.value_or(model.reward_min) - model.reward_min) /
                      (model.reward_max - model.reward_min);
  }

  void attach(StatisticsScope memory) override {
    portfolio_ = std::make_unique<learned::Portfolio>(name_, memory, default_reward_);
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    for (std::size_t i = 0; i < queries.size(); ++i) portfolio_->advise(*queries[i], advice[i]);
  }

  void learn(const TrainingExample& example) override {
    if (example.count == 0 && example.reward == 0) return;
    // With full feedback, a query comes once for each action.
    if (example.count > 0 && (!full_feedback_ || example.action == 0)) {
      portfolio_->learn_scales(example.query, example.random_bits);
    }
    portfolio_->learn(example);
  }

  [[nodiscard]] std::vector<GroupSpec> group_specs() const override {
    std::vector<GroupSpec> group_specs;
    for (const learned::Member member : {learned::kBlend, learned::kCurves, learned::kCrosses}) {
      group_specs.push_back({learned::group_name(name_, member, learned::kAll), 1});
    }
    return group_specs;
  }

 private:
  std::string name_;
  bool full_feedback_;
  double default_reward_;
  std::unique_ptr<learned::Portfolio> portfolio_;
};

template std::unique_ptr<Expert> construct<LearnedExpert>(const ExpertSetup&);

}  // namespace fedbandit
