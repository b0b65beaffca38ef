#include "learner/experts/kind.h"

namespace fedbandit {

// One expert for each action, named after it. It advises that action whenever it is on offer.
class ConstantExpert final : public Expert {
 public:
  explicit ConstantExpert(const ExpertSetup& setup) {
    for (const Action& action : setup.model.actions) group_specs_.push_back({action.id, 1});
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      for (std::size_t action = 0; action < queries[i]->action_count(); ++action) {
        advice[i]
            .add(queries[i]->action(action).id)
            .picks.push_back(static_cast<ActionIndex>(action));
      }
    }
  }

  [[nodiscard]] std::vector<GroupSpec> group_specs() const override { return group_specs_; }

 private:
  std::vector<GroupSpec> group_specs_;
};

template std::unique_ptr<Expert> construct<ConstantExpert>(const ExpertSetup&);

}  // namespace fedbandit
