#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/config/limits.h"
#include "common/json/feature_flattener.h"
#include "common/json/json_values.h"
#include "learner/request/request.h"

namespace fedbandit {

// Reads the bodies of decide and reward. It overwrites its outputs in place, so it stops allocating
// once it and they are warm. Bad input throws Error, naming the field, and leaves the outputs fit
// only to be overwritten. Use one for each thread.
class RequestParser {
 public:
  explicit RequestParser(const Limits& limits = {}) : limits_(limits), flattener_(limits) {}

  // An empty body is a request with no fields.
  void parse_decide(std::string_view body, Request& request);
  void parse_reward(std::string_view body, std::string& id, Feedback& feedback);

  // For formats that extend a request: the fields named in `others` are left to the caller.
  void read_decide(JsonObject body, std::span<const std::string_view> others, Request& request);
  static void read_reward(JsonObject body, std::string& id, Feedback& feedback);

 private:
  void read_actions(JsonValue value, std::vector<Action>& actions);
  void read_action(JsonValue value, Action& action);
  void read_advice(JsonValue value, std::vector<Suggestion>& advice);

  Limits limits_;
  JsonParser parser_;
  FeatureFlattener flattener_;
  // What a shorter request had no use for, kept with its memory for a longer one.
  std::vector<Action> spare_actions_;
  std::vector<Suggestion> spare_advice_;
};

}  // namespace fedbandit
