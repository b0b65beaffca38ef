#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "common/config/limits.h"
#include "learner/request/request.h"

namespace fedbandit {

using ActionIndex = std::uint16_t;

// Throws Error if a request has more of something than `limits.<what>` allows.
void check_count(std::size_t count, std::size_t limit, std::string_view what);

// A checked request with its actions resolved and sorted by key, so that the order in which the
// caller listed them can never matter. It points into the request and the default actions.
class Query {
 public:
  Query() = default;
  Query(const Query&) = delete;
  Query(Query&&) = default;
  Query& operator=(const Query&) = delete;
  Query& operator=(Query&&) = default;
  ~Query() = default;

  // The actions are the request's, or else `defaults`, or else those that the advice names.
  // Throws Error if there is none, if one is repeated, if a share of advice is negative or not
  // finite, or if a limit is passed.
  void resolve(const Request& request, std::span<const Action> defaults, const Limits& limits);

  [[nodiscard]] const Request& request() const { return *request_; }
  [[nodiscard]] const Features& context() const { return request_->context; }

  [[nodiscard]] std::size_t action_count() const { return actions_.size(); }
  [[nodiscard]] const Action& action(std::size_t index) const { return *actions_[index]; }
  [[nodiscard]] std::optional<ActionIndex> find_action(std::uint64_t key) const;
  // Equal for queries with the same set of action ids, whatever their features.
  [[nodiscard]] std::uint64_t action_set_key() const { return action_set_key_; }

 private:
  std::span<const Action> advised_actions();
  void sort_actions(std::span<const Action> offered);

  const Request* request_ = nullptr;
  const Action* listed_ = nullptr;  // The first of those that `actions_` points to.
  std::vector<const Action*> actions_;
  std::vector<Action> advised_;
  std::uint64_t action_set_key_ = 0;
};

}  // namespace fedbandit
