#pragma once

#include "cli/events/event_source.h"
#include "learner/request/query.h"

namespace fedbandit {

// What a uniform random choice among the query's actions would earn on average.
double uniform_reward(const Event& event, const Query& query);

// Overwrites `feedback` with the reward of each of the query's actions, for `full_feedback`.
void reveal_every_reward(const Event& event, const Query& query, Feedback& feedback);

}  // namespace fedbandit
