#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "cli/events/event_source.h"
#include "learner/config/config.h"
#include "learner/exp4/summary.h"

namespace fedbandit {

struct ReplaySettings {
  std::uint64_t nodes = 1;
  std::uint64_t seed = 0;
  double rate = 1000;        // Simulated events a second.
  std::uint64_t delay = 0;   // Events from a decision to its reward, unless that is the default.
  std::uint64_t window = 0;  // Events after which a reward is too late; 0 for `reward_window`.
};

// What became of one event.
struct Played {
  const Event& event;
  std::string_view action;
  double probability;
  double reward;
  double uniform_reward;  // The mean over the event's actions.
};

// Decides each event on simulated nodes and teaches them the chosen action's reward. Calls
// `on_played` in the events' order, and returns what was learnt. Throws Error, naming the line.
ModelSummary replay(EventSource& events, const Config& config, const Definition& model,
                    const ReplaySettings& settings,
                    const std::function<void(const Played&)>& on_played);

}  // namespace fedbandit
