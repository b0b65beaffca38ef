#include "learner/experts/learned/kernels.h"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/experts/learned/kernels.cpp"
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
  constexpr std::size_t kAtOnce = kWaves / kLanes;
  const std::size_t step = hn::Lanes(kTag);
  for (std::size_t first = 0; first < kWaves; first += kAtOnce * step) {
    Floats turns[kAtOnce];
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kAtOnce; ++k) turns[k] = load(phases + first + k * step);
    const float* row = frequencies + first;
    for (const float input : inputs) {
#pragma GCC unroll 16
      for (std::size_t k = 0; k < kAtOnce; ++k) {
        turns[k] = hn::MulAdd(all(input), load(row + k * step), turns[k]);
      }
      row += kWaves;
    }
#pragma GCC unroll 16
    for (std::size_t k = 0; k < kAtOnce; ++k)
      hn::StoreU(wave(turns[k]), kTag, out + first + k * step);
  }
}

void dot_each_simd(std::span<const float* const> rows, std::span<const float> x, float* out) {
  const std::size_t step = hn::Lanes(kTag);
  for (const float* const row : rows) {
    Floats even = all(0);
    Floats odd = all(0);
    for (std::size_t i = 0; i < x.size(); i += 2 * step) {
      even = hn::MulAdd(load(row + i), load(&x[i]), even);
      odd = hn::MulAdd(load(row + i + step), load(&x[i + step]), odd);
    }
    *out++ = total(hn::Add(even, odd));
  }
}

// Several maps at once share each load of x, and their sums overlap in the CPU.
template <std::size_t kMaps>
HWY_INLINE void distances(const float* const* maps, std::span<const float> x, float* out) {
  Floats squares[kMaps];
  Floats y[kMaps];
#pragma GCC unroll 8
  for (std::size_t m = 0; m < kMaps; ++m) squares[m] = all(0);
  std::size_t start = 0;
  for (std::size_t columns = first_band(x.size()); columns <= x.size(); columns += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(kTag)) {
      std::size_t at = start + lane;
#pragma GCC unroll 8
      for (std::size_t m = 0; m < kMaps; ++m) y[m] = load(maps[m] + at);
      for (const float input : x.first(columns)) {
        at += kLanes;
#pragma GCC unroll 8
        for (std::size_t m = 0; m < kMaps; ++m)
          y[m] = hn::MulAdd(all(input), load(maps[m] + at), y[m]);
      }
#pragma GCC unroll 8
      for (std::size_t m = 0; m < kMaps; ++m) squares[m] = hn::MulAdd(y[m], y[m], squares[m]);
    }
    start += (1 + columns) * kLanes;
  }
#pragma GCC unroll 8
  for (std::size_t m = 0; m < kMaps; ++m) out[m] = total(squares[m]);
}

void distance_each_simd(std::span<const float* const> maps, std::span<const float> x, float* out) {
  std::size_t i = 0;
  for (; i + 6 <= maps.size(); i += 6) distances<6>(&maps[i], x, out + i);
  for (; i + 2 <= maps.size(); i += 2) distances<2>(&maps[i], x, out + i);
  if (i < maps.size()) distances<1>(&maps[i], x, out + i);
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
