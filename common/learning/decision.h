#pragma once

#include <cstdint>
#include <vector>

#include "common/request/query.h"

namespace fedbandit {

// An answer, with all that is needed to learn from its reward however the model changes meanwhile.
struct Decision {
  ActionIndex action = 0;
  double probability = 0;
  std::uint64_t ticket = 0;          // The random bits that drew the action.
  std::vector<float> probabilities;  // Of each of the query's actions, for the log.
};

}  // namespace fedbandit
