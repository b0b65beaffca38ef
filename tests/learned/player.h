#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "learner/exp4/model.h"

namespace fedbandit::testing {

// A request, with each action's expected reward in the request's order.
struct Round {
  Request request;
  std::vector<double> rewards;
  bool exact = false;  // Whether they are paid as they are, rather than as the chance of a 1.

  // Offers the actions "0", "1" and so on, of which only `good` earns anything.
  void label(std::size_t actions, std::size_t good);
  Features& offer(std::size_t id, double reward);
};

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  std::size_t below(std::size_t count) { return bits_() % count; }
  double uniform() { return unit_interval(bits_()); }
  double normal() { return normal_(bits_); }

 private:
  std::mt19937_64 bits_;
  std::normal_distribution<double> normal_;
};

using World = std::function<void(Dice&, Round&)>;

// One node with only the learned experts.
class Player {
 public:
  explicit Player(std::uint64_t seed = 0, const std::string& settings = "");

  // Rewards then come this many rounds late, after the default has been counted.
  void set_delay(std::size_t rounds) { delay_ = rounds; }
  // Decides this many rounds at once, and then rewards them in any order.
  void play_burst(const World& world, std::size_t rounds);
  // Returns the mean regret.
  double play(const World& world, std::size_t rounds);
  // Counts decisions and cancels them.
  void cancel(const World& world, std::size_t rounds);
  // Starts again from nothing but what storage would have been given.
  void restart();

  [[nodiscard]] LocalStatistics& statistics() { return *statistics_; }
  [[nodiscard]] const std::vector<double>& probabilities() const { return probabilities_; }
  [[nodiscard]] bool has_member(std::string_view part_of_name) const;
  // Of the sums in all their layers, and of the notes.
  [[nodiscard]] std::size_t state_bytes();

 private:
  struct Turn {
    Round round;
    Query query;
    Decision decision;
    Feedback feedback;
  };

  Turn& decide(const World& world);
  double reward(Turn& turn);
  void save();

  Dice dice_;
  Definition definition_;
  std::unique_ptr<LocalStatistics> statistics_ = std::make_unique<LocalStatistics>();
  std::unique_ptr<Model> model_;
  LocalStatistics saved_;
  std::map<std::string, std::size_t> saved_bytes_;
  std::size_t delay_ = 0;
  std::deque<Turn> pending_;
  std::vector<double> probabilities_;  // Of every action chosen so far.
};

// Adds what the player has learnt to `total`, and gives it the result.
void merge(Player& player, SufficientStatistics& total);

// Each node plays its own world in turn, and merges as the cluster grows by a tenth. Returns the
// mean regret.
double play_cluster(std::span<Player> players, std::span<const World> worlds, std::size_t rounds);

}  // namespace fedbandit::testing
