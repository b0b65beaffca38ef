#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "learner/experts/expert.h"

namespace fedbandit {

// What users call one member of a panel.
inline std::string expert_name(const Expert& expert, std::string_view panel, std::size_t members,
                               std::size_t member) {
  return members == 1 ? std::string(panel) : expert.member_name(panel, member);
}

// One panel's advice on a query.
struct Voice {
  std::size_t entry;  // An index into the definition's experts.
  const Expert* expert;
  const Panel* panel;

  [[nodiscard]] std::string name(std::size_t member) const {
    return expert_name(*expert, panel->name, panel->members, member);
  }
};

}  // namespace fedbandit
