#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fedbandit {

// One line on standard error that shows how far a run of events has come, and is erased at the end.
// It draws nothing unless standard error is a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // `fraction` is empty where the total is unknown. Cheap enough to call for each event.
  void update(std::uint64_t events, std::optional<double> fraction);

 private:
  using Clock = std::chrono::steady_clock;

  bool on_terminal_;
  bool drawn_ = false;
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_drawn_ = started_;
};

// A line on standard error, in place of any progress bar that is showing.
void warn(std::string_view message);

}  // namespace fedbandit
