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

// Each member's share of an action, or nothing if the group does not list it.
std::span<const float> shares_of(const ExpertGroup& group, ActionIndex action) {
  const auto found = std::ranges::find(group.actions, action);
  if (found == group.actions.end()) return {};
  const auto row = static_cast<std::size_t>(found - group.actions.begin());
  return std::span(group.shares).subspan(row * group.members, group.members);
}

}  // namespace

void record_group(std::size_t expert, std::string_view name, const ExpertGroup& group,
                  Decision& decision) {
  AdviceRecord& advice = decision.advice;
  const bool picks = !group.picks.empty();
  const GroupRecord record{.expert = static_cast<std::uint32_t>(expert),
                           .name_size = static_cast<std::uint32_t>(name.size()),
                           .members = static_cast<std::uint32_t>(group.members),
                           .actions = picks ? 0 : static_cast<std::uint32_t>(group.actions.size())};
  advice.groups.push_back(record);
  advice.names += name;
  if (decision.terms.full_feedback) {
    append(advice.actions, picks ? std::span(group.picks) : std::span(group.actions));
    if (!picks) append<float>(advice.shares, group.shares);
  } else if (picks) {
    const std::size_t words = column_sizes(record, false).agreed;
    advice.agreed.resize(advice.agreed.size() + words);
    mark_agreement(group.picks, decision.action, std::span(advice.agreed).last(words));
  } else {
    const std::size_t end = advice.shares.size() + group.members;
    append(advice.shares, shares_of(group, decision.action));
    advice.shares.resize(end);
  }
}

double share_of(const ExpertGroup& group, std::size_t member, ActionIndex action) {
  if (!group.picks.empty()) return group.picks[member] == action ? 1 : 0;
  const std::span<const float> shares = shares_of(group, action);
  return shares.empty() ? 0 : shares[member];
}

bool is_consistent(const Decision& decision) {
  const AdviceRecord& advice = decision.advice;
  const bool full_feedback = decision.terms.full_feedback;
  const std::size_t actions = decision.probabilities.size();
  ColumnSizes total;
  std::size_t names = 0;
  for (const GroupRecord& group : advice.groups) {
    if (group.expert >= advice.experts.size() || group.members == 0) return false;
    const ColumnSizes sizes = column_sizes(group, full_feedback);
    total = {total.agreed + sizes.agreed, total.shares + sizes.shares,
             total.actions + sizes.actions};
    names += group.name_size;
    if (total.agreed > advice.agreed.size()) return false;
    const std::size_t used = group.members % 64;
    if (sizes.agreed > 0 && used > 0 && advice.agreed[total.agreed - 1] >> used != 0) return false;
  }
  return decision.action < actions && names == advice.names.size() &&
         total.agreed == advice.agreed.size() && total.shares == advice.shares.size() &&
         total.actions == advice.actions.size() &&
         decision.support.size() == (kViews + 1) * (full_feedback ? actions : 1) &&
         std::ranges::all_of(advice.actions, [&](ActionIndex action) { return action < actions; });
}

}  // namespace fedbandit
