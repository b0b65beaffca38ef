#include "common/kernels/threads.h"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <string>

namespace fedbandit {
namespace {

std::atomic<std::size_t> chosen_count = 0;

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

}  // namespace fedbandit
