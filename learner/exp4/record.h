#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "learner/exp4/decision.h"
#include "learner/experts/advice.h"

namespace fedbandit {

// Appends to the decision's advice what its reward will need of one group. The decision must have
// its action and its terms.
void record_group(std::size_t expert, std::string_view name, const ExpertGroup& group,
                  Decision& decision);

// The probability that one member of a group gave to an action.
double share_of(const ExpertGroup& group, std::size_t member, ActionIndex action);

// One group of a decision's advice, read back.
struct RecordedGroup {
  std::uint64_t expert;  // Its fingerprint.
  std::string_view name;
  std::size_t members;
  std::span<const std::uint64_t> agreed;
  std::span<const float> shares;
  std::span<const ActionIndex> actions;

  // Calls visit(member, share) for the members that may have given the chosen action a share.
  template <class Visit>
  void for_each_supporter(ActionIndex chosen, Visit&& visit) const {
    for (std::size_t word = 0; word < agreed.size(); ++word) {
      for (std::uint64_t bits = agreed[word]; bits != 0; bits &= bits - 1) {
        visit(word * 64 + std::countr_zero(bits), 1.0);
      }
    }
    if (actions.empty()) {
      for (std::size_t member = 0; member < shares.size(); ++member) visit(member, shares[member]);
    }
    for_each_share([&](std::size_t member, ActionIndex action, double share) {
      if (action == chosen) visit(member, share);
    });
  }

  // Calls visit(member, action, share) for all the advice, which is kept only for full feedback.
  template <class Visit>
  void for_each_share(Visit&& visit) const {
    for (std::size_t k = 0; k < actions.size(); ++k) {
      if (shares.empty()) {
        visit(k, actions[k], 1.0);
        continue;
      }
      for (std::size_t member = 0; member < members; ++member) {
        visit(member, actions[k], shares[k * members + member]);
      }
    }
  }
};

// How many entries a group has in each column.
struct ColumnSizes {
  std::size_t agreed = 0;
  std::size_t shares = 0;
  std::size_t actions = 0;
};

inline ColumnSizes column_sizes(const GroupRecord& group, bool full_feedback) {
  const std::size_t members = group.members;
  if (group.actions == 0) {
    return full_feedback ? ColumnSizes{.actions = members}
                         : ColumnSizes{.agreed = (members + 63) / 64};
  }
  return full_feedback ? ColumnSizes{.shares = members * group.actions, .actions = group.actions}
                       : ColumnSizes{.shares = members};
}

// Calls visit(RecordedGroup) for each group that advised.
template <class Visit>
void for_each_group(const Decision& decision, Visit&& visit) {
  const AdviceRecord& advice = decision.advice;
  const char* name = advice.names.data();
  const std::uint64_t* agreed = advice.agreed.data();
  const float* shares = advice.shares.data();
  const ActionIndex* actions = advice.actions.data();
  for (const GroupRecord& group : advice.groups) {
    const ColumnSizes sizes = column_sizes(group, decision.terms.full_feedback);
    visit(RecordedGroup{.expert = advice.experts[group.expert],
                        .name = {name, group.name_size},
                        .members = group.members,
                        .agreed = {agreed, sizes.agreed},
                        .shares = {shares, sizes.shares},
                        .actions = {actions, sizes.actions}});
    name += group.name_size;
    agreed += sizes.agreed;
    shares += sizes.shares;
    actions += sizes.actions;
  }
}

// Whether the columns are as long as the groups say, so that reading them is safe.
bool is_consistent(const Decision& decision);

}  // namespace fedbandit
