#include "cli/terminal/progress_bar.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <format>
#include <print>
#include <string>

namespace fedbandit {
namespace {

constexpr std::chrono::milliseconds kRedrawInterval{100};
constexpr int kBarWidth = 24;
constexpr const char* kEraseLine = "\r\x1b[K";

std::string bar(double fraction) {
  const double done = std::clamp(fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(done * kBarWidth), '#');
  return std::format("[{:-<{}}] {:3.0f}%  ", filled, kBarWidth, 100 * done);
}

}  // namespace

ProgressBar::ProgressBar() : on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs(kEraseLine, stderr);
}

void ProgressBar::update(std::uint64_t events, std::optional<double> fraction) {
  if (!on_terminal_) return;
  const Clock::time_point now = Clock::now();
  if (now - last_drawn_ < kRedrawInterval) return;
  last_drawn_ = now;
  drawn_ = true;
  const std::chrono::duration<double> elapsed = now - started_;
  std::print(stderr, "{}{}{} events, {:.0f} a second", kEraseLine, fraction ? bar(*fraction) : "",
             events, static_cast<double>(events) / elapsed.count());
}

void warn(std::string_view message) {
  const char* erase = isatty(STDERR_FILENO) != 0 ? kEraseLine : "";
  std::println(stderr, "{}fedbandit: warning: {}", erase, message);
}

}  // namespace fedbandit
