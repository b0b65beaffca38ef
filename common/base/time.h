#pragma once

#include <chrono>

namespace fedbandit {

using Duration = std::chrono::milliseconds;
using WallTime = std::chrono::sys_time<Duration>;

// The cores read no clock: they are told the time.
struct Now {
  Duration steady;  // Never jumps. Only differences within one run mean anything.
  WallTime wall;    // For people to read. It may jump, so nothing waits on it.

  static Now read() {
    using std::chrono::floor;
    return {floor<Duration>(std::chrono::steady_clock::now().time_since_epoch()),
            floor<Duration>(std::chrono::system_clock::now())};
  }
};

}  // namespace fedbandit
