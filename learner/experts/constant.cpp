#include "learner/experts/kind.h"

namespace fedbandit {

// One expert for each action, named after it. It advises that action whenever it is on offer.
class ConstantExpert final : public Expert {
 public:
  explicit ConstantExpert(const ExpertSetup& setup) {
    for (const Action& action : setup.model.actions) rosters_.push_back({action.id, 1});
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

  [[nodiscard]] std::vector<Roster> rosters() const override { return rosters_; }

 private:
  std::vector<Roster> rosters_;
};

template std::unique_ptr<Expert> construct<ConstantExpert>(const ExpertSetup&);

}  // namespace fedbandit
