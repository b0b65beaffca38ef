#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "cli/logs/logged_events.h"
#include "learner/exp4/model.h"

namespace fedbandit {

// A logged event that has a reward, as a model sees it before learning from it.
struct Review {
  const LoggedEvent& event;
  double reward;
  const Query& query;
  const Decision& decision;  // The logged action, among the model's own probabilities.
  std::span<const GroupAdvice> advice;
};

// A log says nothing of advice that its logger never followed, so learning must assume something.
enum class Learning : std::uint8_t {
  none,
  hopeful,   // It would have earned the mean. Live traffic soon corrects that.
  cautious,  // It would have earned the least, which keeps to what the log can judge.
};

struct LogCounts {
  std::uint64_t events = 0;    // Those with a reward,
  std::uint64_t pending = 0;   // of which these have only the default so far.
  std::uint64_t left_out = 0;  // Those without.
};

// Shows each event to the model and then to `on_review`, in order, and only after that lets the
// model learn from it. Throws Error, naming the line, and if no event has a reward.
LogCounts study_log(const LogFile& file, const Limits& limits, Model& model, Learning learning,
                    const std::function<void(const Review&)>& on_review);

}  // namespace fedbandit
