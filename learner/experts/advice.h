#pragma once

#include <boost/core/noinit_adaptor.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "learner/request/query.h"

namespace fedbandit {

// Zeroing the room for a bank's results would pull it from the core that is about to fill it.
template <class T>
using Unzeroed = boost::noinit_adaptor<std::allocator<T>>;

// What a fixed group of experts advises for one query. Its members advise or abstain together and
// their weights lie side by side: a bank of linear policies is one group, and so is a single rule.
struct ExpertGroup {
  std::string name;  // Names the members' weights. The same name always has the same members.
  std::size_t members = 1;

  // Either one action for each member...
  std::vector<ActionIndex, Unzeroed<ActionIndex>> picks;
  // ...or a distribution for each over some of the actions: shares[k * members + member] is the
  // probability of actions[k]. Each member's shares sum to 1, and no action is listed twice.
  std::vector<ActionIndex> actions;
  std::vector<float> shares;
};

// The groups that one Expert fills for one query. None means that it abstains.
class Advice {
 public:
  // An empty group that keeps its memory from earlier queries. Valid until the next add().
  ExpertGroup& add(std::string_view name, std::size_t members = 1) {
    if (size_ == groups_.size()) groups_.emplace_back();
    ExpertGroup& group = groups_[size_++];
    group.name = name;
    group.members = members;
    group.picks.clear();
    group.actions.clear();
    group.shares.clear();
    return group;
  }

  void clear() { size_ = 0; }
  [[nodiscard]] std::span<const ExpertGroup> groups() const { return {groups_.data(), size_}; }

 private:
  std::vector<ExpertGroup> groups_;
  std::size_t size_ = 0;
};

}  // namespace fedbandit
