#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "learner/experts/expert.h"

namespace fedbandit {

// What users call one member of a group.
inline std::string expert_name(const Expert& expert, std::string_view group, std::size_t members,
                               std::size_t member) {
  return members == 1 ? std::string(group) : expert.member_name(group, member);
}

// One group's advice on a query.
struct GroupAdvice {
  std::size_t entry;  // An index into the definition's experts.
  const Expert* expert;
  const ExpertGroup* group;

  [[nodiscard]] std::string name(std::size_t member) const {
    return expert_name(*expert, group->name, group->members, member);
  }
};

}  // namespace fedbandit
