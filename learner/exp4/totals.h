#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>

#include "learner/exp4/outcome.h"
#include "learner/exp4/summary.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// The counts that users see. A frozen model keeps them too.
class Totals {
 public:
  explicit Totals(const StatisticsScope& scope);

  void count_decision(const Action& chosen, double disagreement);
  void count_outcome(const Outcome& change, bool reported);
  void count_late();

  [[nodiscard]] std::uint64_t decisions() const;
  [[nodiscard]] std::uint64_t own_decisions() const;
  // Fills in the counts, the mean of S and the mean reward, which is still scaled to [0, 1].
  void summarise(ModelSummary& summary) const;

 private:
  Sum* find_counter(const Action& action);

  Sum& totals_;
  LocalSection& actions_;
  boost::unordered_flat_map<std::uint64_t, Sum*> counters_;
  std::size_t indexed_ = 0;  // How many blocks there were when counters_ was complete.
};

}  // namespace fedbandit
