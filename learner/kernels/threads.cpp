#include "learner/kernels/threads.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace fedbandit {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kNanosecondsPerThread = 15'000;  // Less work than this does not repay a thread.
constexpr std::size_t kRangesPerThread = 16;      // So that one that wakes late takes fewer.

std::atomic<std::size_t> chosen_count = 0;

struct alignas(64) RangesTaken {
  std::atomic<std::size_t> count = 0;
};

// Left alone, a waiting OpenMP thread spins for milliseconds, against any other node on the
// machine. This many turns last about 0.1 ms, enough to bridge two batches. The runtime reads its
// environment once, before main(): it is linked statically so that this runs first.
[[gnu::constructor(101)]] void bound_spinning() {
  if (std::getenv("OMP_WAIT_POLICY") == nullptr) setenv("GOMP_SPINCOUNT", "5000", 0);
}

// OpenMP knows the affinity mask but not the quota, which any enclosing control group may set.
std::size_t available_cpus() {
  auto cpus = static_cast<long>(omp_get_num_procs());
  const auto obey = [&cpus](std::istream& quota_file, std::istream& period_file) {
    long quota = 0;
    long period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      cpus = std::clamp(quota / period, 1L, cpus);
    }
  };
  const std::filesystem::path root = "/sys/fs/cgroup";
  std::ifstream v1_quota(root / "cpu/cpu.cfs_quota_us");
  std::ifstream v1_period(root / "cpu/cpu.cfs_period_us");
  obey(v1_quota, v1_period);

  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
      std::ifstream v2_limit(root / group / "cpu.max");
      obey(v2_limit, v2_limit);
      if (!group.has_relative_path()) break;
    }
  }
  return static_cast<std::size_t>(cpus);
}

}  // namespace

void set_thread_count(std::size_t count) { chosen_count = count; }

std::size_t thread_count() {
  static const std::size_t available = available_cpus();
  const std::size_t chosen = chosen_count;
  return chosen == 0 ? available : chosen;
}

void parallel_for(std::size_t count, double nanoseconds_each,
                  absl::FunctionRef<void(std::size_t, std::size_t)> work) {
  thread_local Clock::time_point alone_until;
  const double nanoseconds = static_cast<double>(count) * nanoseconds_each;
  const auto worthwhile = static_cast<std::size_t>(nanoseconds / kNanosecondsPerThread);
  const std::size_t threads = std::min({thread_count(), worthwhile, count});
  if (threads < 2 || Clock::now() < alone_until) return work(0, count);

  const std::size_t ranges = threads * kRangesPerThread;
  std::vector<RangesTaken> taken(threads);
  const Clock::time_point start = Clock::now();
  Clock::duration own_time{};
  std::size_t own_items = 0;
#pragma omp parallel num_threads(threads)
  {
    // Each thread begins with the same part every time, which it may still have in its cache.
    const auto me = static_cast<std::size_t>(omp_get_thread_num());
    const Clock::time_point begun = Clock::now();
    std::size_t items = 0;
    for (std::size_t turn = 0; turn < threads; ++turn) {
      const std::size_t part = (me + turn) % threads;
      for (std::size_t next = 0; (next = taken[part].count++) < kRangesPerThread;) {
        const std::size_t range = part * kRangesPerThread + next;
        const std::size_t first = count * range / ranges;
        const std::size_t last = count * (range + 1) / ranges;
        work(first, last);
        items += last - first;
      }
    }
    if (me == 0) {
      own_time = Clock::now() - begun;
      own_items = items;
    }
  }

  // A region waits for every thread, even one that has no CPU. Where that cost more than it saved,
  // working alone for twenty times the loss keeps such losses to about 5%.
  const Clock::time_point end = Clock::now();
  const Clock::duration alone = own_time * count / std::max<std::size_t>(own_items, 1);
  alone_until =
      end + std::min<Clock::duration>(20 * (end - start - alone), std::chrono::seconds(1));
}

}  // namespace fedbandit
