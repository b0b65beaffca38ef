// Times whole EXP4 steps (prepare, decide, learn) over a bank of linear policies.

#include <absl/strings/str_join.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <format>
#include <fstream>
#include <numeric>
#include <print>
#include <random>
#include <sstream>

#include "common/base/error.h"
#include "learner/config/model_reader.h"
#include "learner/exp4/model.h"
#include "learner/experts/npy.h"
#include "learner/kernels/threads.h"

namespace fedbandit {
namespace {

using Clock = std::chrono::steady_clock;
using Microseconds = std::chrono::duration<double, std::micro>;

Definition define(const std::shared_ptr<const std::string>& weights, std::size_t actions) {
  std::vector<std::size_t> ids(actions);
  std::ranges::iota(ids, 0);
  const char* bank = R"({ kind = "linear", weights = "w", features = "x" })";
  return parse_model({"default",
                      std::format("actions = [{}]\nexperts = [{}]", absl::StrJoin(ids, ", "), bank),
                      {{"w", weights}}});
}

std::vector<Request> random_requests(std::size_t features) {
  std::mt19937_64 random(1);
  std::normal_distribution normal;
  std::vector<Request> requests(1024);
  std::vector<double> values(features);
  for (Request& request : requests) {
    std::ranges::generate(values, [&] { return normal(random); });
    request.context.add_numbers("x", values);
  }
  return requests;
}

class Player {
 public:
  Player(const std::shared_ptr<const std::string>& weights, std::size_t batch)
      : shape_(NpyArray(*weights).shape()),
        model_(define(weights, shape_.at(1)), statistics_),
        requests_(random_requests(shape_.at(2))),
        queries_(batch),
        random_bits_(batch),
        decisions_(batch) {
    for (const Query& query : queries_) asked_.push_back(&query);
    for (Decision& decision : decisions_) answered_.push_back(&decision);
  }

  [[nodiscard]] double microseconds_a_step(Clock::duration at_least) {
    const std::uint64_t before = steps_;
    const Clock::time_point start = Clock::now();
    const std::clock_t cpu_start = std::clock();
    while (Clock::now() - start < at_least) play_batch();
    const double cpu = 1e6 * static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    // CPU time leaves out the turns of other processes, but says nothing of a gain from threads.
    const double spent = thread_count() == 1 ? cpu : Microseconds(Clock::now() - start).count();
    return spent / static_cast<double>(steps_ - before);
  }

 private:
  void play_batch() {
    for (std::size_t i = 0; i < queries_.size(); ++i, ++steps_) {
      model_.prepare(requests_[steps_ % requests_.size()], queries_[i]);
      random_bits_[i] = random_at(0, steps_);
    }
    model_.decide(asked_, random_bits_, answered_);
    for (std::size_t i = 0; i < queries_.size(); ++i) {
      const std::vector<double>& x = queries_[i].context().numbers;
      const bool good = x[decisions_[i].action % x.size()] > 0;
      model_.count_settled(queries_[i], decisions_[i], {.reward = good ? 1.0 : 0.0});
    }
  }

  std::vector<std::size_t> shape_;
  LocalStatistics statistics_;
  Model model_;
  std::vector<Request> requests_;
  std::vector<Query> queries_;
  std::vector<std::uint64_t> random_bits_;
  std::vector<Decision> decisions_;
  std::vector<const Query*> asked_;
  std::vector<Decision*> answered_;
  std::uint64_t steps_ = 0;
};

// Other work on the machine only ever slows a round, so the fastest one is reported.
void run(const std::vector<std::string>& arguments) {
  if (arguments.size() != 4)
    throw Error("usage: bench_linear_bank WEIGHTS.npy BATCH THREADS ROUNDS");
  std::ostringstream bytes;
  bytes << std::ifstream(arguments[0], std::ios::binary).rdbuf();
  set_thread_count(std::stoul(arguments[2]));
  Player player(std::make_shared<const std::string>(std::move(bytes).str()),
                std::stoul(arguments[1]));
  std::vector<double> rounds(std::stoul(arguments[3]));
  for (double& round : rounds) round = player.microseconds_a_step(std::chrono::milliseconds(2));
  std::print("{{\"microseconds\": {}}}\n", std::ranges::min(rounds));
}

}  // namespace
}  // namespace fedbandit

int main(int argc, char** argv) try {
  fedbandit::run({argv + 1, argv + argc});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
