#include "learner/experts/learned/scale.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "learner/experts/learned/draw.h"

namespace fedbandit::learned {
namespace {

constexpr double kEnoughRows = 512;
constexpr double kEnoughNonzeros = 32;
constexpr double kLargestValue = 1e60;  // Its square can be summed.

// Values are dealt into groups, so that a wild one among the first spoils only its own.
constexpr std::size_t kGroups = 4;
enum ValueMoment : std::uint8_t { kValues, kNonzeros, kSum, kSquares, kSizes, kRoots, kMoments };
using ValueMoments = std::array<double, kMoments>;
static_assert(Field::kSumsPerValue == kGroups * kMoments);

constexpr std::size_t first_sum(std::size_t value, std::size_t group) {
  return 1 + (value * kGroups + group) * kMoments;
}

// Zeros are left out, since in a sparse column they say nothing of how large values are.
double typical_square(const ValueMoments& moments) {
  return moments[kNonzeros] > 0 ? moments[kSquares] / moments[kNonzeros] : HUGE_VAL;
}

ValueMoments pool_tame_groups(const Sum& sums, std::size_t value) {
  constexpr double kWildSquare = 1000;
  std::array<ValueMoments, kGroups> groups{};
  for (std::size_t group = 0; group < kGroups; ++group) {
    for (std::size_t i = 0; i < kMoments; ++i) {
      groups[group][i] = sums.cluster(first_sum(value, group) + i);
    }
  }
  std::ranges::sort(groups, {}, typical_square);
  const bool most_have_values = groups[2][kNonzeros] > 0;
  const double limit = kWildSquare * typical_square(groups[most_have_values ? 1 : 0]);

  ValueMoments pooled{};
  for (const ValueMoments& group : groups) {
    if (group[kNonzeros] > 0 && typical_square(group) > limit) continue;
    for (std::size_t i = 0; i < kMoments; ++i) pooled[i] += group[i];
  }
  return pooled;
}

Scale fit_scale(const ValueMoments& moments) {
  constexpr double kResolution = 1e-14;
  if (moments[kValues] < 1) return {};
  const double mean = moments[kSum] / moments[kValues];
  const double square = moments[kSquares] / moments[kValues];
  const double variance = square - mean * mean;
  if (!(square > 1 / (kLargestValue * kLargestValue))) return {};
  if (variance <= kResolution * square) return {.centre = mean, .gain = 1 / std::sqrt(square)};
  Scale scale{.centre = mean, .gain = 1 / std::sqrt(variance)};

  // Mean size over root mean square is 0.8 for a bell curve, and falls as the tail grows heavy.
  // Such a column is blended with its square root.
  const double size = moments[kSizes] / moments[kValues];
  const double heavy = std::min((0.75 - size / std::sqrt(square)) / 0.2, 1.0);
  const double mean_root = moments[kRoots] / moments[kValues];
  const double root_spread = std::sqrt(size - mean_root * mean_root);
  const bool blends = heavy > 0 && root_spread > 0;
  if (!blends) return scale;
  scale.shift = static_cast<float>(mean * scale.gain);
  scale.line = static_cast<float>(1 - heavy);
  scale.root = static_cast<float>(heavy / (root_spread * std::sqrt(scale.gain)));
  scale.offset = static_cast<float>(-heavy * mean_root / root_spread);
  return scale;
}

// How large a value may be when it is added to the moments.
double limit_of(const ValueMoments& moments) {
  return moments[kNonzeros] < 8 ? kLargestValue
                                : std::min(8 * std::sqrt(typical_square(moments)), kLargestValue);
}

}  // namespace

bool Field::refresh() {
  if (rows_ == sums_->cluster(0)) return false;
  rows_ = sums_->cluster(0);
  const std::size_t width = sums_->size() / kSumsPerValue;
  scales_.resize(width);
  limits_.resize(width);
  double nonzeros = 0;
  for (std::size_t i = 0; i < width; ++i) {
    const ValueMoments moments = pool_tame_groups(*sums_, i);
    scales_[i] = fit_scale(moments);
    limits_[i] = limit_of(moments);
    nonzeros += moments[kNonzeros];
  }
  settled_ = rows_ >= kEnoughRows && nonzeros >= kEnoughNonzeros * static_cast<double>(width);
  return true;
}

bool Field::observe(std::span<const double> values, std::uint64_t random_bits) {
  constexpr std::uint64_t kLateStride = 16;  // For a column that has been nearly all zeros.
  if (settled_ ||
      (rows_ >= kEnoughRows && draw(random_bits, Draw::sparse_column) % kLateStride != 0))
    return false;
  if (std::ranges::all_of(values, [](double x) { return std::isnan(x); })) return false;

  // The first values are dealt in turn, so that no group stays empty.
  const std::size_t group =
      (rows_ < 2 * kGroups ? static_cast<std::size_t>(rows_) : draw(random_bits, Draw::group)) %
      kGroups;
  const std::span<double> sums = sums_->add();
  sums[0] += 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const double size = std::min(std::abs(values[i]), limits_[i]);
    const std::span<double> moments = sums.subspan(first_sum(i, group));
    moments[kValues] += 1;
    moments[kNonzeros] += size > 0 ? 1 : 0;
    moments[kSum] += std::copysign(size, values[i]);
    moments[kSquares] += size * size;
    moments[kSizes] += size;
    moments[kRoots] += std::copysign(std::sqrt(size), values[i]);
  }
  return refresh();
}

}  // namespace fedbandit::learned
