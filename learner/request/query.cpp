#include "learner/request/query.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <utility>

#include "common/base/error.h"

namespace fedbandit {
namespace {

constexpr std::size_t kLongestName = 1024;

void check_name(std::string_view name, std::string_view field) {
  if (name.empty() || name.size() > kLongestName) {
    throw Error(std::format("{}: {} must be 1 to {} bytes long", field, quote(name), kLongestName));
  }
}

void check_advice(std::span<const Suggestion> advice) {
  for (const Suggestion& suggestion : advice) {
    check_name(suggestion.expert, "advice");
    for (const ActionValue& share : suggestion.shares) {
      if (std::isfinite(share.value) && share.value >= 0) continue;
      throw Error(std::format("advice: {} gives {} a share of {}; use a finite number from 0 up",
                              quote(suggestion.expert), quote(share.action), share.value));
    }
  }
}

}  // namespace

void check_count(std::size_t count, std::size_t limit, std::string_view what) {
  if (count <= limit) return;
  throw Error(Code::too_large,
              std::format("the request has {0} {1}, over the limit of {2}: send fewer, or raise "
                          "limits.{1}",
                          count, what, limit));
}

void Query::resolve(const Request& request, std::span<const Action> defaults,
                    const Limits& limits) {
  request_ = &request;
  if (!request.id.empty()) check_name(request.id, "id");
  check_advice(request.advice);

  std::span<const Action> offered = request.actions;
  if (offered.empty()) offered = defaults;
  if (offered.empty()) offered = advised_actions();
  if (offered.empty()) {
    throw Error("actions: none to choose from; list some in the request or in the model");
  }
  check_count(offered.size(), limits.actions, "actions");

  action_set_key_ = 0;
  std::size_t features = request.context.numbers.size();
  for (const Action& action : offered) {
    check_name(action.id, "actions");
    action_set_key_ += action.key;
    features += action.features.numbers.size();
  }
  check_count(features, limits.features, "features");
  sort_actions(offered);
}

void Query::sort_actions(std::span<const Action> offered) {
  // Requests reuse their memory and tend to list the same actions, so the last order often fits.
  if (std::exchange(listed_, offered.data()) != offered.data() ||
      actions_.size() != offered.size()) {
    actions_.clear();
    for (const Action& action : offered) actions_.push_back(&action);
  }
  const auto before = [](const Action* a, const Action* b) { return a->key < b->key; };
  const auto out_of_order = std::not_fn(before);
  if (std::adjacent_find(actions_.begin(), actions_.end(), out_of_order) == actions_.end()) return;
  std::sort(actions_.begin(), actions_.end(), before);
  const auto repeat = std::adjacent_find(actions_.begin(), actions_.end(), out_of_order);
  if (repeat != actions_.end()) {
    throw Error("actions: " + quote((*repeat)->id) + " is listed twice; list each action once");
  }
}

std::optional<ActionIndex> Query::find_action(std::uint64_t key) const {
  const auto found = std::partition_point(actions_.begin(), actions_.end(),
                                          [key](const Action* a) { return a->key < key; });
  if (found == actions_.end() || (*found)->key != key) return std::nullopt;
  return static_cast<ActionIndex>(found - actions_.begin());
}

std::span<const Action> Query::advised_actions() {
  advised_.clear();
  for (const Suggestion& suggestion : request_->advice) {
    for (const ActionValue& share : suggestion.shares) advised_.emplace_back().set_id(share.action);
  }
  std::ranges::sort(advised_, {}, &Action::key);
  advised_.erase(std::ranges::unique(advised_, {}, &Action::key).begin(), advised_.end());
  return advised_;
}

}  // namespace fedbandit
