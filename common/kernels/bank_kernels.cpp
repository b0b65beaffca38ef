#include "common/kernels/bank_kernels.h"

#include <algorithm>
#include <limits>

// Scalable vectors cannot be kept in arrays.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_TARGET_INCLUDE "common/kernels/bank_kernels.cpp"
#include <hwy/foreach_target.h>  // Compiles the rest of this file once for each instruction set.

// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fedbandit::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<std::int32_t> kIntegers;
using Floats = hn::Vec<decltype(kFloats)>;
using Integers = hn::Vec<decltype(kIntegers)>;

constexpr std::size_t kLanes = hn::MaxLanes(kFloats);
// The sums of a group of jobs for one tile fill half of AVX2's registers.
constexpr std::size_t kVectors = 2;
constexpr std::size_t kGroup = 4;
constexpr std::size_t kWidth = kVectors * kLanes;

HWY_INLINE Floats multiply_add(Floats a, Floats b, Floats sum) { return hn::MulAdd(a, b, sum); }

// Each lane holds two 16-bit numbers, and gains both products.
HWY_INLINE Integers multiply_add(Integers a, Integers b, Integers sum) {
#if HWY_TARGET == HWY_SCALAR
  const auto low = [](Integers pair) { return hn::ShiftRight<16>(hn::ShiftLeft<16>(pair)); };
  return sum + low(a) * low(b) + hn::ShiftRight<16>(a) * hn::ShiftRight<16>(b);
#else
  const hn::Repartition<std::int16_t, decltype(kIntegers)> halves;
  Integers rest = hn::Zero(kIntegers);
  const Integers some = hn::ReorderWidenMulAccumulate(
      kIntegers, hn::BitCast(halves, a), hn::BitCast(halves, b), hn::Zero(kIntegers), rest);
  return hn::Add(sum, hn::RearrangeToOddPlusEven(some, rest));
#endif
}

// One action's scores: sums[job * kVectors + vector].
template <std::size_t kJobs, class Word, class Vector>
HWY_INLINE void score(const Word* weights, const Word* contexts, std::size_t words,
                      Vector (&sums)[kJobs * kVectors]) {
  const hn::ScalableTag<Word> tag;
  HWY_UNROLL(8)
  for (Vector& sum : sums) sum = hn::Zero(tag);
  HWY_UNROLL(2)
  for (std::size_t word = 0; word < words; ++word, weights += kWidth) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kJobs * kVectors; ++i) {
      sums[i] = multiply_add(hn::Load(tag, weights + i % kVectors * kLanes),
                             hn::Set(tag, contexts[i / kVectors * words + word]), sums[i]);
    }
  }
}

template <class Job>
HWY_INLINE bool any_offers(const Job* jobs, std::size_t count, std::size_t action) {
  for (std::size_t job = 0; job < count; ++job) {
    if (jobs[job].labels[action] != kNotOffered) return true;
  }
  return false;
}

// The last tile may have fewer members than lanes.
template <class Value>
HWY_INLINE void copy_members(const Value* from, std::size_t count, Value* to) {
  if (count == kWidth) return hwy::CopyBytes<kWidth * sizeof(Value)>(from, to);
  std::copy_n(from, count, to);
}

HWY_NOINLINE std::uint16_t pick_exactly(const BankWeights& weights, std::size_t member,
                                        const double* context,
                                        std::span<const std::int32_t> labels) {
  const hn::ScalableTag<double> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  double best = std::numeric_limits<double>::lowest();
  std::int32_t pick = 0;
  for (std::size_t action = 0; action < weights.actions; ++action) {
    if (labels[action] == kNotOffered) continue;
    const float* row = weights.row(member, action);
    auto sums = hn::Zero(doubles);
    std::size_t f = 0;
    for (; f + hn::Lanes(doubles) <= weights.features; f += hn::Lanes(doubles)) {
      sums = hn::MulAdd(hn::PromoteTo(doubles, hn::LoadU(floats, row + f)),
                        hn::LoadU(doubles, context + f), sums);
    }
    double sum = hn::GetLane(hn::SumOfLanes(doubles, sums));
    for (; f < weights.features; ++f) sum += row[f] * context[f];
    pick = sum > best ? labels[action] : pick;
    best = std::max(best, sum);
  }
  return static_cast<std::uint16_t>(pick);
}

// Takes each member's best score as its pick, unless the second best is too close to tell.
HWY_INLINE void settle(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch,
                       std::size_t tile, std::size_t job, const Integers* best,
                       const Integers* second) {
  const hn::Rebind<std::uint16_t, decltype(kIntegers)> labels;
  const std::size_t count = std::min(kWidth, bank.exact.members - tile * kWidth);
  std::uint16_t picks[kWidth];
  for (std::size_t v = 0; v < kVectors; ++v) {
    const std::size_t first = tile * kWidth + v * kLanes;
    const Integers label = hn::And(best[v], hn::Set(kIntegers, batch.label_masks[job]));
    hn::StoreU(hn::DemoteTo(labels, label), labels, picks + v * kLanes);
    const Integers doubt =
        hn::Add(hn::Load(kIntegers, &bank.doubts[first]), hn::Set(kIntegers, batch.doubts[job]));
    const auto unsure = hn::Gt(second[v], hn::Sub(best[v], doubt));
    if (HWY_LIKELY(hn::AllFalse(kIntegers, unsure))) continue;
    std::int32_t flags[kLanes];
    hn::StoreU(hn::VecFromMask(kIntegers, unsure), kIntegers, flags);
    for (std::size_t lane = 0; lane < kLanes && v * kLanes + lane < count; ++lane) {
      if (flags[lane] == 0) continue;
      picks[v * kLanes + lane] =
          pick_exactly(bank.exact, first + lane, &batch.exact[job * bank.exact.features],
                       batch.jobs[job].labels);
    }
  }
  copy_members(picks, count, batch.jobs[job].results + tile * kWidth);
}

template <std::size_t kJobs>
void run_group(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, std::size_t tile,
               std::size_t first_job) {
  const std::size_t actions = bank.exact.actions;
  const std::size_t words = bank.words;
  const ArgmaxBank::Stamp* stamps = &batch.stamps[first_job * actions];
  const std::int32_t* contexts = &batch.contexts[first_job * words];
  const std::int32_t* weights = bank.tiles.get() + tile * (actions - 1) * words * kWidth;
  Integers best[kJobs * kVectors];
  Integers second[kJobs * kVectors];
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < kJobs * kVectors; ++i) {
    best[i] = hn::Set(kIntegers, stamps[i / kVectors * actions].tag);
    second[i] = hn::Set(kIntegers, std::numeric_limits<std::int32_t>::min());
  }
  for (std::size_t action = 1; action < actions; ++action, weights += words * kWidth) {
    if (!any_offers(&batch.jobs[first_job], kJobs, action)) continue;
    Integers sums[kJobs * kVectors];
    score<kJobs>(weights, contexts, words, sums);
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kJobs * kVectors; ++i) {
      const auto& [keep, tag] = stamps[i / kVectors * actions + action];
      const Integers stamped =
          hn::OrAnd(hn::Set(kIntegers, tag), sums[i], hn::Set(kIntegers, keep));
      second[i] = hn::Max(second[i], hn::Min(best[i], stamped));
      best[i] = hn::Max(best[i], stamped);
    }
  }
  for (std::size_t job = 0; job < kJobs; ++job) {
    settle(bank, batch, tile, first_job + job, best + job * kVectors, second + job * kVectors);
  }
}

// Turns `rows` scores of each of `count` members into shares, in place.
void softmax(float* scores, std::size_t rows, std::size_t stride, std::size_t count, float gain) {
  float lanes[kWidth] = {};
  const auto each_row = [&](auto change) HWY_ATTR {
    for (float* row = scores; row != scores + rows * stride; row += stride) {
      float* values = count == kWidth ? row : std::copy_n(row, count, lanes) - count;
      HWY_UNROLL(2)
      for (std::size_t v = 0; v < kVectors; ++v) {
        hn::StoreU(change(hn::LoadU(kFloats, values + v * kLanes), v), kFloats,
                   values + v * kLanes);
      }
      if (count != kWidth) std::copy_n(lanes, count, row);
    }
  };
  Floats peaks[kVectors];
  Floats totals[kVectors];
  std::fill_n(peaks, kVectors, hn::Set(kFloats, std::numeric_limits<float>::lowest()));
  std::fill_n(totals, kVectors, hn::Zero(kFloats));
  each_row([&](Floats score, std::size_t v) HWY_ATTR {
    peaks[v] = hn::Max(peaks[v], score);
    return score;
  });
  each_row([&](Floats score, std::size_t v) HWY_ATTR {
    const Floats odds = hn::Exp(kFloats, hn::Mul(hn::Sub(score, peaks[v]), hn::Set(kFloats, gain)));
    totals[v] = hn::Add(totals[v], odds);
    return odds;
  });
  each_row([&](Floats odds, std::size_t v) HWY_ATTR { return hn::Div(odds, totals[v]); });
}

template <std::size_t kJobs>
void run_group(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch, std::size_t tile,
               std::size_t first_job) {
  const SoftmaxBank::Job* jobs = &batch.jobs[first_job];
  const std::size_t count = std::min(kWidth, bank.members - tile * kWidth);
  const float* weights = &bank.tiles[tile * bank.actions * bank.features * kWidth];
  std::size_t rows[kJobs] = {};
  for (std::size_t action = 0; action < bank.actions; ++action, weights += bank.features * kWidth) {
    if (!any_offers(jobs, kJobs, action)) continue;
    Floats sums[kJobs * kVectors];
    score<kJobs>(weights, &batch.contexts[first_job * bank.features], bank.features, sums);
    float scores[kJobs * kWidth];
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kJobs * kVectors; ++i)
      hn::StoreU(sums[i], kFloats, scores + i * kLanes);
    for (std::size_t job = 0; job < kJobs; ++job) {
      if (jobs[job].labels[action] == kNotOffered) continue;
      copy_members(scores + job * kWidth, count,
                   jobs[job].results + rows[job]++ * bank.members + tile * kWidth);
    }
  }
  for (std::size_t job = 0; job < kJobs; ++job) {
    softmax(jobs[job].results + tile * kWidth, rows[job], bank.members, count,
            batch.gains[first_job + job]);
  }
}

template <class Layout, class Batch>
void run_tile(const Layout& bank, const Batch& batch, std::size_t tile) {
  std::size_t job = 0;
  for (; job + kGroup <= batch.jobs.size(); job += kGroup)
    run_group<kGroup>(bank, batch, tile, job);
  for (; job < batch.jobs.size(); ++job) run_group<1>(bank, batch, tile, job);
}

std::size_t width() { return kWidth; }

void pick(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, std::size_t tile) {
  run_tile(bank, batch, tile);
}

void share(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch, std::size_t tile) {
  run_tile(bank, batch, tile);
}

}  // namespace
}  // namespace fedbandit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fedbandit {

HWY_EXPORT(width);
HWY_EXPORT(pick);
HWY_EXPORT(share);

std::size_t tile_width() { return HWY_DYNAMIC_DISPATCH(width)(); }

void pick_in_tile(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch,
                  std::size_t tile) {
  HWY_DYNAMIC_DISPATCH(pick)(bank, batch, tile);
}

void share_in_tile(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch,
                   std::size_t tile) {
  HWY_DYNAMIC_DISPATCH(share)(bank, batch, tile);
}

}  // namespace fedbandit
#endif
