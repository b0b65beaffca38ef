#pragma once

#include <span>
#include <string>

#include "cli/evaluate/evaluation.h"

namespace fedbandit {

// Each of these ends in a newline.
std::string evaluation_text(const LogCounts& counts, std::span<const PolicyResult> results);
std::string evaluation_json(const LogCounts& counts, std::span<const PolicyResult> results);

}  // namespace fedbandit
