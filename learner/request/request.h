#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/hash.h"
#include "learner/request/features.h"

namespace fedbandit {

struct Action {
  std::string id;
  std::uint64_t key = 0;  // Always hash(id).
  Features features;

  void set_id(std::string_view text) {
    id = text;
    key = hash(text);
  }
};

// A number attached to an action: its share of some advice, or its reward.
struct ActionValue {
  std::string action;
  double value = 0;
};

// What one of the caller's own experts advises. The shares need not sum to 1.
struct Suggestion {
  std::string expert;
  std::vector<ActionValue> shares;
};

// A decide request as the caller sent it. Parsers overwrite one in place to reuse its memory.
struct Request {
  std::string id;  // Empty if the node should choose it.
  Features context;
  std::vector<Action> actions;  // Empty if the model's, or else the advice's, are meant.
  std::vector<Suggestion> advice;
};

// What came of a decision, in the caller's units.
struct Feedback {
  enum class Kind : std::uint8_t { reward, every_reward, cancel };

  Kind kind = Kind::reward;
  double reward = 0;
  std::vector<ActionValue> rewards;  // With Kind::every_reward.
};

}  // namespace fedbandit
