#include "common/experts/learned/drop_alarm.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {

void DropAlarm::expect(const Outlook& usual) {
  // The floor keeps a few failures from counting as a fall where there were next to none.
  const double spread =
      std::max(std::sqrt(usual.dispersion * usual.mean * (1 - usual.mean)), usual.mean / 4);
  usual_ = std::max(usual.mean - 2 * spread / std::sqrt(usual.count + 1), 0.0);
  drop_ = std::min(usual_ / 5, spread / 2);
  slope_ = drop_ / (spread * spread);
}

bool DropAlarm::add(double count, double reward) {
  constexpr double kCertain = 24;
  constexpr double kPatienceKept = 0.9999;
  // A burst of decisions looks like a fall until its rewards come.
  silence_ += count;
  patience_ = patience_ < 1 ? 0 : patience_ * kPatienceKept;
  if (reward > 0) {
    if (count == 0) patience_ = std::max(patience_, 2 * silence_);
    silence_ = 0;
  }

  shortfall_ = std::max(shortfall_ + slope_ * (count * (usual_ - drop_ / 2) - reward), 0.0);
  if (shortfall_ <= kCertain + slope_ * usual_ * patience_) return false;
  shortfall_ = 0;
  patience_ *= 2;
  return true;
}

}  // namespace fedbandit::learned
