#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "learner/experts/expert.h"
#include "learner/experts/learned/backlog.h"
#include "learner/experts/learned/gaussian.h"
#include "learner/experts/learned/regression.h"
#include "learner/experts/learned/slots.h"
#include "learner/experts/learned/waves.h"

namespace fedbandit::learned {

// The family for actions that recur: a Gaussian and a non-linear regression for each. It must be
// made anew when its section's generation changes.
class Curves {
 public:
  explicit Curves(LocalSection& section);

  // Whether every action of the query has a model. The other calls are about the last query given
  // to one of these two, and need it to have returned true.
  bool open(const Query& query);
  // The same, after adding the models that are missing if there is room for them all.
  bool admit(const Query& query);

  // Writes an optimistic score for each action.
  void score(const Row& context, const Outlook& outlook, std::span<float> scores);
  // Adds to each list's scores what they lack while rewards are on their way.
  void allow_for(const Backlog& backlog, const Outlook& outlook, const Query& query,
                 std::initializer_list<std::span<float>> score_lists) const;

  // Counts the example, and returns how many of the action's examples one may stand for by now.
  std::uint64_t count(const TrainingExample& example, View view);
  // Returns the score that the action had, without optimism.
  float learn(const TrainingExample& example, const Row& context, const Outlook& outlook);

 private:
  struct Arm {
    Arm(LocalSection& section, const std::string& name);

    Block counts;  // Of tries and rewards.
    Gaussian gaussian;
    Regression regression;
    std::array<bool, kViews> up_to_date{};
  };

  void follow_section();
  Arm& arm(std::uint64_t key);
  [[nodiscard]] std::size_t room_for_slots() const;
  void doubt_fits();
  void refit(const Outlook& outlook, std::size_t allowance);
  // Fills inputs_ but for the lead, and leads_.
  void read_context(const Row& context, View view);

  LocalSection& section_;
  Slots slots_;
  Waves waves_;
  std::map<std::uint64_t, Arm> arms_;
  std::array<Fit, kViews> pools_;
  std::uint64_t merges_ = -1;

  std::optional<std::uint64_t> action_set_key_;
  std::vector<Arm*> action_set_;

  AlignedFloats inputs_;
  std::vector<double> precise_inputs_;
  std::vector<float> leads_;
  std::vector<const float*> rows_;
};

}  // namespace fedbandit::learned
