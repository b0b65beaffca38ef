#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// A value and its 95% interval, in the caller's units.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

// How far an estimate can be trusted, best first.
enum class Reliability : std::uint8_t {
  sound,
  too_few,      // It rests on too few decisions.
  unsupported,  // Much of what the expert advised was never tried.
};

// "sound", "too few decisions" or "advice not tried".
std::string_view name_of(Reliability reliability);

// The mean reward that following one expert would have earned, on the requests that it advised.
struct Estimate {
  Interval reward;
  double effective_samples = 0;
  Reliability reliability = Reliability::too_few;
};

struct ExpertSummary {
  std::string name;
  double weight = 0;
  Estimate estimate;
  // Its reward less the baseline's, if the two advised on about as many requests.
  std::optional<Interval> lift;
};

struct ActionSummary {
  std::string id;
  std::uint64_t decisions = 0;
};

// What the cluster has learnt in one model, as far as this process knows.
struct ModelSummary {
  std::uint64_t decisions = 0;
  std::uint64_t rewards = 0;       // Reported by callers, as opposed to assumed.
  std::uint64_t late_rewards = 0;  // Came after their window had closed.
  std::uint64_t outcomes = 0;      // Reported or assumed: what the mean is taken over.
  double mean_reward = 0;          // In the caller's units.
  double disagreement = 0;         // The mean of S.
  double regret_bound = 0;         // sqrt(2 T S ln M), in units of the reward range.
  std::size_t expert_count = 0;
  std::vector<ExpertSummary> experts;
  // What the model earned less what the baseline would have, on the requests that it advised.
  // The reliability is the baseline's.
  std::optional<Estimate> lift;
  std::vector<ActionSummary> actions;  // The first few hundred to be chosen, most chosen first.
  std::uint64_t other_actions = 0;     // Decisions for the rest.
};

}  // namespace fedbandit
