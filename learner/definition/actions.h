#pragma once

#include <string>
#include <vector>

#include "common/config/settings.h"
#include "learner/request/request.h"

namespace fedbandit {

// An action's id. A whole number stands for its digits.
const std::string& read_action_id(Settings& id);

// Refuses a list of actions that is empty or too long, or that has an id twice.
void check_action_list(Settings& actions);

// A model's `actions` in the order written. Leaves the setting sorted by id.
std::vector<Action> read_actions(Settings& actions);

}  // namespace fedbandit
