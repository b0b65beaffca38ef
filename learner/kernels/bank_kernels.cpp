#include "learner/kernels/bank_kernels.h"

#include <algorithm>
#include <bit>
#include <limits>

#define HWY_TARGET_INCLUDE "learner/kernels/bank_kernels.cpp"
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
  const hn::Repartition<std::int16_t, decltype(kIntegers)> halves;
  return hn::Add(
      sum, hn::WidenMulPairwiseAdd(kIntegers, hn::BitCast(halves, a), hn::BitCast(halves, b)));
}

// What a tile's members give one action, for each job of a group.
template <class Word>
struct Scores {
  alignas(64) Word of_job[kGroup][kWidth];
};

// Out of line, as g++ otherwise keeps some of the sums in memory and runs at half the speed.
template <std::size_t kJobs, class Word>
HWY_NOINLINE void score(const Word* weights, const Word* contexts, std::size_t words,
                        Scores<Word>& scores) {
  const hn::ScalableTag<Word> tag;
  hn::Vec<decltype(tag)> sums[kJobs * kVectors];
  HWY_UNROLL(8)
  for (auto& sum : sums) sum = hn::Zero(tag);
  HWY_UNROLL(4)
  for (std::size_t word = 0; word < words; ++word, weights += kWidth) {
    HWY_UNROLL(8)
    for (std::size_t i = 0; i < kJobs * kVectors; ++i) {
      sums[i] = multiply_add(hn::Load(tag, weights + i % kVectors * kLanes),
                             hn::Set(tag, contexts[i / kVectors * words + word]), sums[i]);
    }
  }
  HWY_UNROLL(8)
  for (std::size_t i = 0; i < kJobs * kVectors; ++i) {
    hn::Store(sums[i], tag, scores.of_job[i / kVectors] + i % kVectors * kLanes);
  }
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
HWY_INLINE void conclude(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch,
                         std::size_t tile, std::size_t job, std::size_t place,
                         const Scores<std::int32_t>* scores) {
  const ArgmaxBank::Stamp* stamps = &batch.stamps[job * bank.actions];
  Integers best[kVectors];
  Integers second[kVectors];
  HWY_UNROLL(2)
  for (std::size_t v = 0; v < kVectors; ++v) {
    best[v] = hn::Set(kIntegers, stamps[0].tag);
    second[v] = hn::Set(kIntegers, std::numeric_limits<std::int32_t>::min());
  }
  for (std::size_t action = 1; action < bank.actions; ++action) {
    HWY_UNROLL(2)
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Integers stamped =
          hn::OrAnd(hn::Set(kIntegers, stamps[action].tag), hn::Set(kIntegers, stamps[action].keep),
                    hn::Load(kIntegers, scores[action].of_job[place] + v * kLanes));
      second[v] = hn::Max(second[v], hn::Min(best[v], stamped));
      best[v] = hn::Max(best[v], stamped);
    }
  }

  const hn::Rebind<std::uint16_t, decltype(kIntegers)> labels;
  const std::size_t first = tile * kWidth;
  const std::size_t count = std::min(kWidth, bank.members - first);
  std::uint16_t spare[kWidth];
  std::uint16_t* picks = count == kWidth ? batch.jobs[job].results + first : spare;
  std::uint64_t unsure = 0;
  HWY_UNROLL(2)
  for (std::size_t v = 0; v < kVectors; ++v) {
    const Integers label = hn::And(best[v], hn::Set(kIntegers, batch.label_masks[job]));
    hn::StoreU(hn::DemoteTo(labels, label), labels, picks + v * kLanes);
    const Integers doubt = hn::Add(hn::Load(kIntegers, &bank.doubts[first + v * kLanes]),
                                   hn::Set(kIntegers, batch.doubts[job]));
    std::uint8_t bits[8] = {};
    hn::StoreMaskBits(kIntegers, hn::Gt(second[v], hn::Sub(best[v], doubt)), bits);
    unsure |= (bits[0] | std::uint64_t{bits[1]} << 8) << (v * kLanes);
  }
  for (unsure &= (std::uint64_t{1} << count) - 1; unsure != 0; unsure &= unsure - 1) {
    const auto lane = static_cast<std::size_t>(std::countr_zero(unsure));
    picks[lane] = pick_exactly(bank.exact, first + lane, &batch.exact[job * bank.exact.features],
                               batch.jobs[job].labels);
  }
  if (count != kWidth) std::copy_n(spare, count, batch.jobs[job].results + first);
}

// Turns each member's scores for the actions on offer into shares.
HWY_INLINE void conclude(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch,
                         std::size_t tile, std::size_t job, std::size_t place,
                         Scores<float>* scores) {
  const std::span<const std::int32_t> labels = batch.jobs[job].labels;
  const Floats gain = hn::Set(kFloats, batch.gains[job]);
  for (std::size_t lane = 0; lane < kWidth; lane += kLanes) {
    const auto change_each = [&](auto change) HWY_ATTR {
      for (std::size_t action = 0; action < labels.size(); ++action) {
        float* values = scores[action].of_job[place] + lane;
        if (labels[action] != kNotOffered)
          hn::Store(change(hn::Load(kFloats, values)), kFloats, values);
      }
    };
    Floats peak = hn::Set(kFloats, std::numeric_limits<float>::lowest());
    Floats total = hn::Zero(kFloats);
    change_each([&](Floats score) HWY_ATTR {
      peak = hn::Max(peak, score);
      return score;
    });
    change_each([&](Floats score) HWY_ATTR {
      const Floats odds = hn::Exp(kFloats, hn::Mul(hn::Sub(score, peak), gain));
      total = hn::Add(total, odds);
      return odds;
    });
    const Floats inverse = hn::Div(hn::Set(kFloats, 1), total);
    change_each([&](Floats odds) HWY_ATTR { return hn::Mul(odds, inverse); });
  }
  const std::size_t count = std::min(kWidth, bank.members - tile * kWidth);
  float* shares = batch.jobs[job].results + tile * kWidth;
  for (std::size_t action = 0, row = 0; action < labels.size(); ++action) {
    if (labels[action] == kNotOffered) continue;
    const float* from = scores[action].of_job[place];
    float* to = shares + row++ * bank.members;
    if (count == kWidth) {
      hwy::CopyBytes<sizeof(float) * kWidth>(from, to);
    } else {
      std::copy_n(from, count, to);
    }
  }
}

template <std::size_t kJobs, class Layout, class Batch, class Word>
HWY_INLINE void run_group(const Layout& bank, const Batch& batch, std::size_t tile,
                          std::size_t first_job, Scores<Word>* scores) {
  const std::size_t row_size = bank.words * kWidth;
  const Word* weights = bank.tiles.get() + tile * (bank.actions - Layout::kFirstScored) * row_size;
  for (std::size_t action = Layout::kFirstScored; action < bank.actions;
       ++action, weights += row_size) {
    const auto offers = [action](const auto& job) { return job.labels[action] != kNotOffered; };
    if (!std::ranges::any_of(batch.jobs.subspan(first_job, kJobs), offers)) continue;
    score<kJobs>(weights, &batch.contexts[first_job * bank.words], bank.words, scores[action]);
  }
  for (std::size_t place = 0; place < kJobs; ++place) {
    conclude(bank, batch, tile, first_job + place, place, scores);
  }
}

template <class Word, class Layout, class Batch>
void run_tile(const Layout& bank, const Batch& batch, Patch patch) {
  thread_local std::vector<Scores<Word>> scores;
  if (scores.size() < bank.actions) scores.resize(bank.actions);
  std::size_t job = patch.first_job;
  for (; job + kGroup <= patch.last_job; job += kGroup) {
    run_group<kGroup>(bank, batch, patch.tile, job, scores.data());
  }
  for (; job < patch.last_job; ++job) run_group<1>(bank, batch, patch.tile, job, scores.data());
}

std::size_t width() { return kWidth; }

void pick(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, Patch patch) {
  run_tile<std::int32_t>(bank, batch, patch);
}

void share(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch, Patch patch) {
  run_tile<float>(bank, batch, patch);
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

void pick_in_tile(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, Patch patch) {
  HWY_DYNAMIC_DISPATCH(pick)(bank, batch, patch);
}

void share_in_tile(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch, Patch patch) {
  HWY_DYNAMIC_DISPATCH(share)(bank, batch, patch);
}

}  // namespace fedbandit
#endif
