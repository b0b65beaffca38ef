#include "learner/exp4/record.h"

#include <algorithm>

#include "learner/exp4/kernels.h"
#include "learner/exp4/views.h"

namespace fedbandit {
namespace {

template <class T>
void append(std::vector<T>& column, std::span<const T> values) {
  column.append_range(values);
}

// Each member's share of an action, or nothing if the panel does not list it.
std::span<const float> shares_of(const Panel& panel, ActionIndex action) {
  const auto found = std::ranges::find(panel.actions, action);
  if (found == panel.actions.end()) return {};
  const auto row = static_cast<std::size_t>(found - panel.actions.begin());
  return std::span(panel.shares).subspan(row * panel.members, panel.members);
}

}  // namespace

void record_panel(std::size_t expert, std::string_view name, const Panel& panel,
                  Decision& decision) {
  AdviceRecord& advice = decision.advice;
  const bool picks = !panel.picks.empty();
  const PanelRecord record{.expert = static_cast<std::uint32_t>(expert),
                           .name_size = static_cast<std::uint32_t>(name.size()),
                           .members = static_cast<std::uint32_t>(panel.members),
                           .actions = picks ? 0 : static_cast<std::uint32_t>(panel.actions.size())};
  advice.panels.push_back(record);
  advice.names += name;
  if (decision.terms.full_feedback) {
    append(advice.actions, picks ? std::span(panel.picks) : std::span(panel.actions));
    if (!picks) append<float>(advice.shares, panel.shares);
  } else if (picks) {
    const std::size_t words = column_sizes(record, false).agreed;
    advice.agreed.resize(advice.agreed.size() + words);
    mark_agreement(panel.picks, decision.action, std::span(advice.agreed).last(words));
  } else {
    const std::size_t end = advice.shares.size() + panel.members;
    append(advice.shares, shares_of(panel, decision.action));
    advice.shares.resize(end);
  }
}

double share_of(const Panel& panel, std::size_t member, ActionIndex action) {
  if (!panel.picks.empty()) return panel.picks[member] == action ? 1 : 0;
  const std::span<const float> shares = shares_of(panel, action);
  return shares.empty() ? 0 : shares[member];
}

bool is_consistent(const Decision& decision) {
  const AdviceRecord& advice = decision.advice;
  const bool full_feedback = decision.terms.full_feedback;
  const std::size_t actions = decision.probabilities.size();
  ColumnSizes total;
  std::size_t names = 0;
  for (const PanelRecord& panel : advice.panels) {
    if (panel.expert >= advice.experts.size() || panel.members == 0) return false;
    const ColumnSizes sizes = column_sizes(panel, full_feedback);
    total = {total.agreed + sizes.agreed, total.shares + sizes.shares,
             total.actions + sizes.actions};
    names += panel.name_size;
    if (total.agreed > advice.agreed.size()) return false;
    const std::size_t used = panel.members % 64;
    if (sizes.agreed > 0 && used > 0 && advice.agreed[total.agreed - 1] >> used != 0) return false;
  }
  return decision.action < actions && names == advice.names.size() &&
         total.agreed == advice.agreed.size() && total.shares == advice.shares.size() &&
         total.actions == advice.actions.size() &&
         decision.support.size() == (kViews + 1) * (full_feedback ? actions : 1) &&
         std::ranges::all_of(advice.actions, [&](ActionIndex action) { return action < actions; });
}

}  // namespace fedbandit
