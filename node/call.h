#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "common/base/error.h"
#include "common/base/time.h"
#include "learner/exp4/decision.h"
#include "learner/request/query.h"

namespace fedbandit {

// One request to a node and its answer, whichever protocol carried it. Calls are reused, so that
// serving allocates nothing.
struct Call {
  enum class Kind : std::uint8_t {
    none,  // The protocol answers this one itself.
    decide,
    reward,
    activate,  // Lets a deferred decision be learnt from.
  };

  Kind kind = Kind::none;
  std::string model;
  Request request;  // Only its id, except to decide. The node fills in an id that it chooses.
  Feedback feedback;
  bool deferred = false;

  std::optional<Refusal> refusal;  // If set, nothing changed and nothing below means anything.
  bool duplicate = false;
  Query query;
  Decision decision;
  WallTime expires_at;

  void begin(Kind next, std::string_view model_name) {
    kind = next;
    model = model_name;
    deferred = false;
    duplicate = false;
    refusal.reset();
  }

  [[nodiscard]] const std::string& action() const { return query.action(decision.action).id; }
};

}  // namespace fedbandit
