#include "common/experts/learned/kernels.h"

#include <algorithm>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/experts/learned/kernels.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fedbandit::learned::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, kLanes> kTag;
using Floats = hn::Vec<decltype(kTag)>;

HWY_INLINE Floats load(const float* from) { return hn::LoadU(kTag, from); }
HWY_INLINE Floats all(float value) { return hn::Set(kTag, value); }
HWY_INLINE float total(Floats lanes) { return hn::GetLane(hn::SumOfLanes(kTag, lanes)); }

void compress_simd(std::span<const float> shapes, std::span<float> values) {
  constexpr float kKnee = 2.5F;
  for (std::size_t i = 0; i < values.size(); i += hn::Lanes(kTag)) {
    const float* const shape = &shapes[i / kLanes * 4 * kLanes + i % kLanes];
    const Floats u = load(&values[i]);
    const Floats shifted = hn::Add(u, load(shape));
    const Floats root = hn::CopySign(hn::Sqrt(hn::Abs(shifted)), shifted);
    const Floats z =
        hn::MulAdd(u, load(shape + kLanes),
                   hn::MulAdd(root, load(shape + 2 * kLanes), load(shape + 3 * kLanes)));
    const Floats excess = hn::MulAdd(hn::Mul(z, z), all(1 / (kKnee * kKnee)), all(1));
    const Floats pulled = hn::Div(z, hn::Sqrt(hn::Sqrt(excess)));
    const Floats bounded = hn::Min(hn::Max(pulled, all(-kFarthest)), all(kFarthest));
    hn::StoreU(hn::IfThenZeroElse(hn::IsNaN(u), bounded), kTag, &values[i]);
  }
}

// Two arcs of a parabola: as good a feature as a sine, for four instructions.
HWY_INLINE Floats wave(Floats turns) {
  const Floats part = hn::Sub(turns, hn::Round(turns));
  return hn::Mul(part, hn::NegMulAdd(hn::Abs(part), all(16), all(8)));
}

void make_waves_simd(std::span<const float> inputs, const float* frequencies, const float* phases,
                     float* out) {
  static_assert(kWaves % (4 * kLanes) == 0);
  const std::size_t step = hn::Lanes(kTag);
  for (std::size_t k = 0; k < kWaves; k += 4 * step) {
    Floats a = load(phases + k);
    Floats b = load(phases + k + step);
    Floats c = load(phases + k + 2 * step);
    Floats d = load(phases + k + 3 * step);
    const float* row = frequencies + k;
    for (const float input : inputs) {
      a = hn::MulAdd(all(input), load(row), a);
      b = hn::MulAdd(all(input), load(row + step), b);
      c = hn::MulAdd(all(input), load(row + 2 * step), c);
      d = hn::MulAdd(all(input), load(row + 3 * step), d);
      row += kWaves;
    }
    hn::StoreU(wave(a), kTag, out + k);
    hn::StoreU(wave(b), kTag, out + k + step);
    hn::StoreU(wave(c), kTag, out + k + 2 * step);
    hn::StoreU(wave(d), kTag, out + k + 3 * step);
  }
}

void dot_each_simd(std::span<const float* const> rows, std::span<const float> x, float* out) {
  for (const float* const row : rows) {
    Floats sum = all(0);
    for (std::size_t i = 0; i < x.size(); i += hn::Lanes(kTag)) {
      sum = hn::MulAdd(load(row + i), load(&x[i]), sum);
    }
    *out++ = total(sum);
  }
}

// `start` plus the sum of x[j] times the j-th column, in four chains that overlap in the CPU.
HWY_INLINE Floats combine(Floats start, const float* columns, std::span<const float> x) {
  Floats a = start;
  Floats b = all(0);
  Floats c = all(0);
  Floats d = all(0);
  std::size_t j = 0;
  for (; j + 4 <= x.size(); j += 4) {
    a = hn::MulAdd(all(x[j]), load(columns + j * kLanes), a);
    b = hn::MulAdd(all(x[j + 1]), load(columns + (j + 1) * kLanes), b);
    c = hn::MulAdd(all(x[j + 2]), load(columns + (j + 2) * kLanes), c);
    d = hn::MulAdd(all(x[j + 3]), load(columns + (j + 3) * kLanes), d);
  }
  for (; j < x.size(); ++j) a = hn::MulAdd(all(x[j]), load(columns + j * kLanes), a);
  return hn::Add(hn::Add(a, b), hn::Add(c, d));
}

void distance_each_simd(std::span<const float* const> maps, std::span<const float> x, float* out) {
  for (const float* map : maps) {
    Floats squares = all(0);
    for (std::size_t row = 0; row < x.size(); row += kLanes) {
      const std::size_t columns = std::min(row + kLanes, x.size());
      for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(kTag)) {
        const Floats y = combine(load(map + lane), map + kLanes + lane, x.first(columns));
        squares = hn::MulAdd(y, y, squares);
      }
      map += (1 + columns) * kLanes;
    }
    *out++ = total(squares);
  }
}

void add_outer_simd(double weight, std::span<const double> rows, std::span<const double> columns,
                    double* sums) {
  const hn::CappedTag<double, kLanes> tag;
  for (const double row : rows) {
    const auto factor = hn::Set(tag, weight * row);
    for (std::size_t j = 0; j < columns.size(); j += hn::Lanes(tag)) {
      hn::StoreU(hn::MulAdd(factor, hn::LoadU(tag, &columns[j]), hn::LoadU(tag, sums + j)), tag,
                 sums + j);
    }
    sums += columns.size();
  }
}

}  // namespace fedbandit::learned::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fedbandit::learned {

HWY_EXPORT(compress_simd);
HWY_EXPORT(make_waves_simd);
HWY_EXPORT(dot_each_simd);
HWY_EXPORT(distance_each_simd);
HWY_EXPORT(add_outer_simd);

void compress(std::span<const float> shapes, std::span<float> values) {
  HWY_DYNAMIC_DISPATCH(compress_simd)(shapes, values);
}

void make_waves(std::span<const float> inputs, const float* frequencies, const float* phases,
                float* out) {
  HWY_DYNAMIC_DISPATCH(make_waves_simd)(inputs, frequencies, phases, out);
}

void dot_each(std::span<const float* const> rows, std::span<const float> x, float* out) {
  HWY_DYNAMIC_DISPATCH(dot_each_simd)(rows, x, out);
}

void distance_each(std::span<const float* const> maps, std::span<const float> x, float* out) {
  HWY_DYNAMIC_DISPATCH(distance_each_simd)(maps, x, out);
}

void add_outer(double weight, std::span<const double> rows, std::span<const double> columns,
               double* sums) {
  HWY_DYNAMIC_DISPATCH(add_outer_simd)(weight, rows, columns, sums);
}

}  // namespace fedbandit::learned
#endif
