#pragma once

#include <string>

#include "learner/config/config.h"

namespace fedbandit {

// The model that --model names, or without a name the only one, or else `default`. Throws Error.
Definition chosen_model(const Config& config, const std::string& name);

}  // namespace fedbandit
