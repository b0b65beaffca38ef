#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string_view>

#include "learner/exp4/decision.h"
#include "learner/experts/advice.h"

namespace fedbandit {

// Appends to the decision's advice what its reward will need of one panel. The decision must have
// its action and its terms.
void record_panel(std::size_t expert, std::string_view name, const Panel& panel,
                  Decision& decision);

// The probability that one member of a panel gave to an action.
double share_of(const Panel& panel, std::size_t member, ActionIndex action);

// One panel of a decision's advice, read back.
struct RecordedPanel {
  std::uint64_t expert;  // Its fingerprint.
  std::string_view name;
  std::size_t members;
  std::span<const std::uint64_t> agreed;
  std::span<const float> shares;
  std::span<const ActionIndex> actions;

  // Calls visit(member, share) for the members that may have given the chosen action a share.
  template <class Visit>
  void for_each_backer(ActionIndex chosen, Visit&& visit) const {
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

// How many entries a panel has in each column.
struct ColumnSizes {
  std::size_t agreed = 0;
  std::size_t shares = 0;
  std::size_t actions = 0;
};

inline ColumnSizes column_sizes(const PanelRecord& panel, bool full_feedback) {
  const std::size_t members = panel.members;
  if (panel.actions == 0) {
    return full_feedback ? ColumnSizes{.actions = members}
                         : ColumnSizes{.agreed = (members + 63) / 64};
  }
  return full_feedback ? ColumnSizes{.shares = members * panel.actions, .actions = panel.actions}
                       : ColumnSizes{.shares = members};
}

// Calls visit(RecordedPanel) for each panel that advised.
template <class Visit>
void for_each_panel(const Decision& decision, Visit&& visit) {
  const AdviceRecord& advice = decision.advice;
  const char* name = advice.names.data();
  const std::uint64_t* agreed = advice.agreed.data();
  const float* shares = advice.shares.data();
  const ActionIndex* actions = advice.actions.data();
  for (const PanelRecord& panel : advice.panels) {
    const ColumnSizes sizes = column_sizes(panel, decision.terms.full_feedback);
    visit(RecordedPanel{.expert = advice.experts[panel.expert],
                        .name = {name, panel.name_size},
                        .members = panel.members,
                        .agreed = {agreed, sizes.agreed},
                        .shares = {shares, sizes.shares},
                        .actions = {actions, sizes.actions}});
    name += panel.name_size;
    agreed += sizes.agreed;
    shares += sizes.shares;
    actions += sizes.actions;
  }
}

// Whether the columns are as long as the panels say, so that reading them is safe.
bool is_consistent(const Decision& decision);

}  // namespace fedbandit
