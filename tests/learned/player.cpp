#include "tests/learned/player.h"

#include <algorithm>
#include <format>

#include "learner/config/model_reader.h"

namespace fedbandit::testing {
namespace {

// Copies one section's changes, and notes the size of each part.
class Copier final : public SectionSaver {
 public:
  Copier(std::string name, LocalSection& copy, std::map<std::string, std::size_t>& bytes)
      : name_(std::move(name)), copy_(copy), bytes_(bytes) {}

  void erase_all() override { copy_ = {}; }
  void save_basis(std::span<const double> basis) override {
    copy_.load_basis({basis.begin(), basis.end()});
  }
  void save_sum(const BlockId& id, const Sum::Layers& layers) override {
    copy_.load_sum(id, layers);
    bytes_[std::format("{}/{}/{}", name_, id.name, id.size)] = 3 * id.size * sizeof(double);
  }
  void save_cache(std::string_view name, std::span<const std::byte> bytes) override {
    copy_.load_cache(name, bytes);
    bytes_[std::format("{}/{}", name_, name)] = bytes.size();
  }

 private:
  std::string name_;
  LocalSection& copy_;
  std::map<std::string, std::size_t>& bytes_;
};

}  // namespace

void Round::label(std::size_t actions, std::size_t good) {
  for (std::size_t i = 0; i < actions; ++i) offer(i, i == good ? 1 : 0);
}

Features& Round::offer(std::size_t id, double reward) {
  rewards.push_back(reward);
  request.actions.emplace_back().set_id(std::to_string(id));
  return request.actions.back().features;
}

Player::Player(std::uint64_t seed, const std::string& settings)
    : dice_(seed),
      definition_(parse_model({"m", settings + "\nexperts = [{ kind = 'learned' }]", {}})),
      model_(std::make_unique<Model>(definition_, *statistics_)) {}

double Player::play(const World& world, std::size_t rounds) {
  double regret = 0;
  for (std::size_t i = 0; i < rounds; ++i) {
    Turn& turn = decide(world);
    regret += std::ranges::max(turn.round.rewards) - reward(turn);
    if (delay_ == 0) {
      model_->count_settled(turn.query, turn.decision, turn.feedback);
      pending_.pop_back();
      continue;
    }
    model_->count(turn.query, turn.decision);
    if (pending_.size() <= delay_) continue;
    const Turn& oldest = pending_.front();
    model_->settle(oldest.query, oldest.decision, oldest.feedback);
    pending_.pop_front();
  }
  return regret / static_cast<double>(rounds);
}

void Player::play_burst(const World& world, std::size_t rounds) {
  std::vector<const Turn*> turns;
  for (std::size_t i = 0; i < rounds; ++i) {
    Turn& turn = decide(world);
    reward(turn);
    model_->count(turn.query, turn.decision);
    turns.push_back(&turn);
    std::swap(turns.back(), turns[dice_.below(turns.size())]);
  }
  for (const Turn* turn : turns) model_->settle(turn->query, turn->decision, turn->feedback);
  pending_.clear();
}

void Player::cancel(const World& world, std::size_t rounds) {
  for (std::size_t i = 0; i < rounds; ++i) {
    const Turn& turn = decide(world);
    model_->count(turn.query, turn.decision);
    model_->settle(turn.query, turn.decision, {.kind = Feedback::Kind::cancel});
    pending_.pop_back();
  }
}

Player::Turn& Player::decide(const World& world) {
  Turn& turn = pending_.emplace_back();
  world(dice_, turn.round);
  model_->prepare(turn.round.request, turn.query);
  const Query* const query = &turn.query;
  const std::uint64_t random_bits = dice_.bits();
  Decision* const decision = &turn.decision;
  model_->decide({&query, 1}, {&random_bits, 1}, {&decision, 1});
  probabilities_.push_back(decision->probability);
  return turn;
}

// Sets the feedback, and returns the chosen action's expected reward.
double Player::reward(Turn& turn) {
  const Round& round = turn.round;
  const auto chosen = static_cast<std::size_t>(&turn.query.action(turn.decision.action) -
                                               round.request.actions.data());
  const double expected = round.rewards[chosen];
  turn.feedback.reward = round.exact ? expected : dice_.uniform() < expected ? 1 : 0;
  if (definition_->full_feedback) {
    turn.feedback.kind = Feedback::Kind::every_reward;
    for (std::size_t i = 0; i < round.rewards.size(); ++i) {
      turn.feedback.rewards.push_back({round.request.actions[i].id, round.rewards[i]});
    }
  }
  return expected;
}

void Player::save() {
  for (auto& [name, section] : *statistics_) {
    Copier copier(name, saved_[name], saved_bytes_);
    section.save_changes(copier);
  }
}

void Player::restart() {
  save();
  model_.reset();
  statistics_ = std::make_unique<LocalStatistics>(saved_);
  model_ = std::make_unique<Model>(definition_, *statistics_);
}

bool Player::has_member(std::string_view part_of_name) const {
  return std::ranges::any_of(model_->summary().experts, [&](const ExpertSummary& expert) {
    return expert.name.contains(part_of_name);
  });
}

std::size_t Player::state_bytes() {
  save();
  std::size_t total = 0;
  for (const auto& [name, bytes] : saved_bytes_) total += bytes;
  return total;
}

void merge(Player& player, SufficientStatistics& total) {
  for (const auto& [name, delta] : seal(player.statistics())) add(total[name], delta);
  adopt(player.statistics(), total);
}

double play_cluster(std::span<Player> players, std::span<const World> worlds, std::size_t rounds) {
  SufficientStatistics total;
  double regret = 0;
  std::vector<std::size_t> merged_at(players.size());
  for (std::size_t i = 0; i < rounds; ++i) {
    const std::size_t node = i % players.size();
    regret += players[node].play(worlds[node], 1);
    if (10 * (i - merged_at[node]) < merged_at[node]) continue;
    merge(players[node], total);
    merged_at[node] = i;
  }
  return regret / static_cast<double>(rounds);
}

}  // namespace fedbandit::testing
