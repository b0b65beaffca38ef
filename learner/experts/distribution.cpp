#include "learner/experts/distribution.h"

#include <algorithm>

namespace fedbandit {

bool DistributionWriter::add(std::string_view expert, std::span<const ActionValue> shares,
                             const Query& query, Advice& advice) {
  offered_.clear();
  double largest = 0;
  for (const ActionValue& share : shares) {
    const auto action = query.find_action(hash(share.action));
    if (!action || share.value <= 0) continue;
    offered_.emplace_back(*action, share.value);
    largest = std::max(largest, share.value);
  }
  if (offered_.empty()) return false;

  ExpertGroup& group = advice.add(expert);
  if (offered_.size() == 1) {
    group.picks.push_back(offered_.front().first);
    return true;
  }
  std::ranges::sort(offered_);
  double total = 0;  // Relative to the largest share, so that it cannot overflow.
  for (const auto& [action, share] : offered_) total += share / largest;
  for (const auto& [action, share] : offered_) {
    if (group.actions.empty() || group.actions.back() != action) {
      group.actions.push_back(action);
      group.shares.push_back(0);
    }
    group.shares.back() += static_cast<float>(share / largest / total);
  }
  return true;
}

}  // namespace fedbandit
