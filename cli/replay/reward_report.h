#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/json/json_writer.h"
#include "learner/exp4/summary.h"

namespace fedbandit {

// What a run of events earned, overall and in stretches that grow about threefold.
class RewardReport {
 public:
  // `uniform` is what a uniform random choice would earn on average, if the actions are known.
  void add(double reward, std::optional<double> uniform);
  // Stops the clock, which started with the report.
  void finish();

  [[nodiscard]] std::uint64_t events() const { return total_.events; }
  [[nodiscard]] double mean_reward() const { return total_.mean(); }

  [[nodiscard]] std::string render() const;
  // `events`, `mean_reward`, `events_per_second` and more, into an object that the caller began.
  void write_fields(JsonWriter& json) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Stretch {
    std::uint64_t events = 0;
    double reward = 0;
    double uniform = 0;  // NaN once an event's is unknown.

    void add(const Stretch& more);
    [[nodiscard]] double mean() const;
    [[nodiscard]] double uniform_mean() const;
  };

  [[nodiscard]] std::vector<Stretch> curve() const;
  [[nodiscard]] double events_per_second() const;

  Stretch total_;
  std::vector<Stretch> stretches_;
  std::uint64_t stretch_end_ = 0;
  Clock::time_point started_ = Clock::now();
  std::chrono::duration<double> elapsed_{};
};

// The heaviest experts, the measured S and the regret bound, for people and for programs.
std::string render_model(const ModelSummary& summary);
void write_model_fields(JsonWriter& json, const ModelSummary& summary);

}  // namespace fedbandit
