#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "learner/experts/expert.h"
#include "learner/experts/learned/drop_alarm.h"
#include "learner/experts/learned/site_sketch.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// Decides which views are worth their cost: the recent one once rewards have dropped, and the
// site's while this node's examples differ from the others', or the cluster's are muddied by nodes
// that do. A false alarm only adds members, among which EXP4 still chooses.
class Watch {
 public:
  // A late reward is taught as its difference from `default_reward`.
  Watch(LocalSection& section, double default_reward);

  // Returns what every other section should now forget, if the world seems to have changed.
  std::optional<Whose> count(const TrainingExample& example);
  void compare_sites(const TrainingExample& example, std::span<const Term> terms) {
    sites_.add(example, terms);
  }

  // Of the views in use, from the widest to the narrowest. There is always one.
  std::span<const Outlook> outlooks();

 private:
  struct State {
    std::uint64_t era;
    std::uint64_t outdated_merges;  // How many more may bring examples from before the change.
    double count;  // The recent view's count and reward when the rest was worked out.
    double reward;
    std::uint64_t site_differs;
    std::uint64_t views;
    std::array<Outlook, kViews> outlooks;
    DropAlarm drops;
  };

  void review(State& state);
  [[nodiscard]] bool is_muddied(const Outlook& own) const;
  [[nodiscard]] Outlook outlook(View view, std::uint64_t era) const;

  LocalSection& section_;
  double default_reward_;
  Block totals_;
  Block unlike_;  // Counts the examples that nodes had while they differed from the others.
  SiteSketch sites_;
  Kept<State> state_;
};

}  // namespace fedbandit::learned
