#pragma once

#include <string>

#include "common/learning/model.h"

namespace fedbandit {

// The body of GET /v1/models/{model}.
std::string model_report(const Model& model);

}  // namespace fedbandit
