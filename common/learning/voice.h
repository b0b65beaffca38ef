#pragma once

#include <cstddef>
#include <string>

#include "common/experts/expert.h"

namespace fedbandit {

// One panel's advice on a query.
struct Voice {
  std::size_t entry;  // An index into the definition's experts.
  const Expert* expert;
  const Panel* panel;

  // What ModelSummary calls a member.
  [[nodiscard]] std::string name(std::size_t member) const {
    return panel->members == 1 ? panel->name : expert->member_name(panel->name, member);
  }
};

}  // namespace fedbandit
