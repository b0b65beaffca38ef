#pragma once

#include "cli/command.h"

namespace fedbandit {

// One for each file in cli/commands/.

}  // namespace fedbandit
