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
// their weights lie side by side: a bank of linear policies is one panel, and so is a single rule.
struct Panel {
  std::string name;  // Names the members' weights. The same name always has the same members.
  std::size_t members = 1;

  // Either one action for each member...
  std::vector<ActionIndex, Unzeroed<ActionIndex>> picks;
  // ...or a distribution for each over some of the actions: shares[k * members + member] is the
  // probability of actions[k]. Each member's shares sum to 1, and no action is listed twice.
  std::vector<ActionIndex> actions;
  std::vector<float> shares;
};

// The panels that one Expert fills for one query. None means that it abstains.
class Advice {
 public:
  // An empty panel that keeps its memory from earlier queries. Valid until the next add().
  Panel& add(std::string_view name, std::size_t members = 1) {
    if (size_ == panels_.size()) panels_.emplace_back();
    Panel& panel = panels_[size_++];
    panel.name = name;
    panel.members = members;
    panel.picks.clear();
    panel.actions.clear();
    panel.shares.clear();
    return panel;
  }

  void clear() { size_ = 0; }
  [[nodiscard]] std::span<const Panel> panels() const { return {panels_.data(), size_}; }

 private:
  std::vector<Panel> panels_;
  std::size_t size_ = 0;
};

}  // namespace fedbandit
