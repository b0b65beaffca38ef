#include "cli/events/offered_rewards.h"

namespace fedbandit {

double uniform_reward(const Event& event, const Query& query) {
  double sum = 0;
  for (const ActionValue& entry : event.rewards) {
    if (query.find_action(hash(entry.action))) sum += entry.value;
  }
  return sum / static_cast<double>(query.action_count());
}

void reveal_every_reward(const Event& event, const Query& query, Feedback& feedback) {
  std::vector<ActionValue>& rewards = feedback.rewards;
  feedback.kind = Feedback::Kind::every_reward;
  rewards.resize(query.action_count());
  for (std::size_t i = 0; i < rewards.size(); ++i) {
    rewards[i].action = query.action(i).id;
    rewards[i].value = 0;
  }
  for (const auto& [action, reward] : event.rewards) {
    if (const auto offered = query.find_action(hash(action))) rewards[*offered].value = reward;
  }
}

}  // namespace fedbandit
