#pragma once

#include <optional>
#include <string>

#include "common/json/json_writer.h"
#include "service/metrics.h"

namespace fedbandit {

// What a node or the coordinator adds to the health, status and metrics that both offer.
class Reporter {
 public:
  virtual ~Reporter() = default;

  // Why traffic should go elsewhere for now, a failing disk aside.
  [[nodiscard]] virtual std::optional<std::string> not_ready() const { return std::nullopt; }
  virtual void describe(JsonWriter& status) const = 0;
  virtual void measure(Metrics& metrics) const = 0;
};

}  // namespace fedbandit
