#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "learner/experts/expert.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// A decision counts as earning the default until its reward comes, which makes the actions played
// lately look worse or better than they are. This measures how late rewards come, and so how many
// decisions of each action are probably still waiting.
class Backlog {
 public:
  Backlog(LocalSection& section, double default_reward);

  void note_query() { ++state_.edit().queries; }
  void note(const TrainingExample& example);

  // The first decisions were learnt when every action seemed hopeless, with next to no curvature,
  // so their rewards alone would throw the fits far off. Each comes with a count to steady it.
  [[nodiscard]] TrainingExample steady(TrainingExample example) const;

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  // What to add to the log-odds of an action that has these tries and rewards in the outlook.
  [[nodiscard]] float correction(std::uint64_t action, double tries, double rewards,
                                 const Outlook& outlook) const;

 private:
  struct State {
    std::uint64_t queries;    // Only these count as time, so a batch that is rewarded before the
    std::uint64_t decisions;  // next one is decided is not late at all.
    std::uint64_t waiting;    // How many of the latest decisions are in waiting_.
    double rewards;
    double lag;  // The mean number of queries between a decision and its reward.
  };

  static void note_lag(double lag, State& state);
  void wait_for(std::uint64_t decisions, State& state);
  [[nodiscard]] std::uint32_t action_before(std::uint64_t decisions) const;

  double default_reward_;
  Kept<State> state_;
  LocalCache& actions_;  // A ring of the latest decisions' actions.
  LocalCache& stamps_;   // When some of them were made, by random bits.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> waiting_;
};

}  // namespace fedbandit::learned
