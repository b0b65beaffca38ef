#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "common/config/limits.h"
#include "common/json/feature_flattener.h"
#include "common/json/json_values.h"
#include "learner/request/request.h"

namespace fedbandit {

// What a rank request says beyond a decide request.
struct RankExtras {
  std::vector<std::string> excluded;  // Those of its actions that it also excludes.
  bool deferred = false;
};

// Reads the bodies of Azure Personalizer's API, in the manner of RequestParser. So that code
// written for that service keeps working, fields may come in any letter case, and unknown ones are
// ignored.
class RankParser {
 public:
  explicit RankParser(const Limits& limits) : limits_(limits), flattener_(limits, "_") {}

  RankExtras parse_rank(std::string_view body, Request& request);
  void parse_reward(std::string_view body, Feedback& feedback);

 private:
  void read_actions(JsonValue value, std::vector<Action>& actions);
  void read_exclusions(JsonValue value);

  Limits limits_;
  JsonParser parser_;
  FeatureFlattener flattener_;
  std::vector<std::uint64_t> excluded_keys_;  // Sorted.
};

}  // namespace fedbandit
