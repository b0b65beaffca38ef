#include "learner/definition/actions.h"

#include <algorithm>
#include <format>
#include <limits>
#include <set>

#include "common/base/error.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

using Type = Settings::Type;

const std::string& id_of(Settings& action) {
  return read_action_id(action.is(Type::table) ? action.get("id") : action);
}

// Flattened as in a request.
void read_feature(const std::string& name, Settings& value, Features& features) {
  if (value.is(Type::table)) {
    for (auto& [key, inner] : value.entries()) {
      read_feature(std::format("{}.{}", name, key), inner, features);
    }
    return;
  }
  std::vector<double> numbers;
  for (Settings& item : value.is(Type::list) ? std::span(value.list()) : std::span(&value, 1)) {
    if (item.is(Type::flag)) item.respell(item.flag() ? 1 : 0);
    if (item.is(Type::text)) {
      features.add_category(name, item.text());
    } else {
      numbers.push_back(item.number());
    }
  }
  if (!numbers.empty()) features.add_numbers(name, numbers);
}

Action read_action(Settings& setting) {
  Action action;
  action.set_id(id_of(setting));
  if (!setting.is(Type::table)) return action;
  for (auto& [name, value] : setting.get("features", {}).entries()) {
    read_feature(name, value, action.features);
  }
  setting.refuse_unknown_keys();
  if (action.features.empty()) setting.respell(action.id);
  return action;
}

}  // namespace

const std::string& read_action_id(Settings& id) {
  if (id.is(Type::number)) id.respell(std::to_string(id.count(0, std::size_t{1} << 52)));
  return id.name();
}

void check_action_list(Settings& actions) {
  constexpr std::size_t kMost = std::numeric_limits<ActionIndex>::max();
  if (actions.list().empty() || actions.list().size() > kMost) {
    actions.refuse(std::format("list 1 to {} actions, or leave this out", kMost));
  }
  std::set<std::string_view> seen;
  for (Settings& action : actions.list()) {
    if (seen.insert(id_of(action)).second) continue;
    action.refuse(quote(id_of(action)) + " is listed twice; list each action once");
  }
}

std::vector<Action> read_actions(Settings& actions) {
  check_action_list(actions);
  std::vector<Action> result;
  for (Settings& action : actions.list()) result.push_back(read_action(action));
  std::ranges::sort(actions.list(), {}, id_of);
  return result;
}

}  // namespace fedbandit
