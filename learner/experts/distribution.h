#pragma once

#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "learner/experts/advice.h"

namespace fedbandit {

// Turns shares of named actions into one expert's advice, at a cost that follows their number.
class DistributionWriter {
 public:
  // Drops the actions that the query does not offer and scales the rest to sum to 1. Returns false,
  // having added no group, if nothing is left.
  bool add(std::string_view expert, std::span<const ActionValue> shares, const Query& query,
           Advice& advice);

 private:
  std::vector<std::pair<ActionIndex, double>> offered_;
};

}  // namespace fedbandit
