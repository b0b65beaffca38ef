#pragma once

#include "cli/command.h"

namespace fedbandit {

// One for each file in cli/commands/.
void add_replay_command(Command program);

}  // namespace fedbandit
