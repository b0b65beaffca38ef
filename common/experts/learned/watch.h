#pragma once

#include <cstdint>
#include <span>

#include "common/experts/expert.h"
#include "common/experts/learned/crosses.h"
#include "common/experts/learned/view.h"

namespace fedbandit::learned {

// Decides which views are worth their cost: the recent one once rewards have dropped, and the
// site's while this node's lessons differ from the others'. A false alarm only adds members, among
// which EXP4 still chooses.
class Watch {
 public:
  // A late reward is taught as its difference from `default_reward`.
  Watch(LocalSection& section, double default_reward);

  // Returns true if the world seems to have changed, and all blocks should now forget.
  bool count(const Lesson& lesson);
  void compare_sites(const Lesson& lesson, std::span<const Term> terms);

  [[nodiscard]] bool is_in_use(View view) const;
  // The narrowest view in use, around whose fits lessons are learnt.
  [[nodiscard]] View leading() const;
  [[nodiscard]] Outlook outlook(View view) const;

 private:
  struct State {
    std::uint64_t era;
    double shortfall;  // A cumulative sum of the evidence for a drop, as a log-likelihood ratio.
    double silence;    // Decisions since the last late reward.
    double patience;   // For how many decisions rewards may merely be on their way.
    double next_comparison;
    std::uint64_t site_differs;
  };

  bool rewards_dropped(const Lesson& lesson, State& state) const;
  [[nodiscard]] bool site_differs(bool did_before) const;

  LocalSection& section_;
  double default_reward_;
  Block totals_;
  Block sketch_;
  Kept<State> state_;
};

}  // namespace fedbandit::learned
