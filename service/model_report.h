#pragma once

#include <string>

#include "learner/exp4/model.h"

namespace fedbandit {

// The body of GET /v1/models/{model}. It lists the heaviest `most_experts` and the baseline.
std::string model_report(const Model& model, std::size_t most_experts);

}  // namespace fedbandit
