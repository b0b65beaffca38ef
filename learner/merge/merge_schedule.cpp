#include "learner/merge/merge_schedule.h"

#include <algorithm>

#include "common/base/hash.h"

namespace fedbandit {

void MergeSchedule::on_success(Duration now, Duration interval) {
  failures_ = 0;
  deadline_ = now + interval;
}

void MergeSchedule::on_failure(Duration now) {
  constexpr Duration kFirstWait{100};
  constexpr Duration kLongestWait{2000};
  const auto doublings = std::min<std::uint64_t>(failures_, 10);
  const Duration wait = std::min<Duration>(kFirstWait * (1 << doublings), kLongestWait);
  const double jitter = 0.5 + 0.5 * unit_interval(random_at(seed_, failures_++));
  deadline_ = now + std::chrono::ceil<Duration>(wait * jitter);
}

}  // namespace fedbandit
