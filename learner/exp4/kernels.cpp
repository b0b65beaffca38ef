#include "learner/exp4/kernels.h"

#include <algorithm>
#include <cmath>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learner/exp4/kernels.cpp"
#include <hwy/foreach_target.h>
// These must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace fedbandit::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Softmax exponentiate_simd(std::span<const double> advantages, double eta,
                          std::span<float> weights) {
  constexpr double kLowestExponent = -60;
  const std::size_t size = advantages.size();
  double top = advantages[0];
#pragma omp simd reduction(max : top)
  for (std::size_t i = 0; i < size; ++i) top = advantages[i] > top ? advantages[i] : top;
#pragma omp simd
  for (std::size_t i = 0; i < size; ++i) {
    const double exponent = eta * (advantages[i] - top);
    weights[i] = static_cast<float>(exponent > kLowestExponent ? exponent : kLowestExponent);
  }

  const hn::ScalableTag<float> tag;
  const std::size_t whole = size - size % hn::Lanes(tag);
  for (std::size_t i = 0; i < whole; i += hn::Lanes(tag)) {
    hn::StoreU(hn::Exp(tag, hn::LoadU(tag, &weights[i])), tag, &weights[i]);
  }
  for (std::size_t i = whole; i < size; ++i) weights[i] = std::exp(weights[i]);

  double mass = 0;
#pragma omp simd reduction(+ : mass)
  for (std::size_t i = 0; i < size; ++i) mass += weights[i];
  return {top, mass};
}

void mark_agreement_simd(std::span<const ActionIndex> picks, ActionIndex action,
                         std::span<std::uint64_t> bits) {
  const hn::CappedTag<ActionIndex, 64> tag;
  const auto wanted = hn::Set(tag, action);
  std::size_t i = 0;
  for (; i + hn::Lanes(tag) <= picks.size(); i += hn::Lanes(tag)) {
    std::uint64_t mask = 0;
    hn::StoreMaskBits(tag, hn::Eq(hn::LoadU(tag, &picks[i]), wanted),
                      reinterpret_cast<std::uint8_t*>(&mask));
    bits[i / 64] |= mask << (i % 64);
  }
  std::uint64_t rest = 0;
  for (; i < picks.size(); ++i) rest |= std::uint64_t{picks[i] == action} << (i % 64);
  bits.back() |= rest;
}

}  // namespace fedbandit::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace fedbandit {

HWY_EXPORT(exponentiate_simd);
HWY_EXPORT(mark_agreement_simd);

Softmax exponentiate(std::span<const double> advantages, double eta, std::span<float> weights) {
  return HWY_DYNAMIC_DISPATCH(exponentiate_simd)(advantages, eta, weights);
}

void mark_agreement(std::span<const ActionIndex> picks, ActionIndex action,
                    std::span<std::uint64_t> bits) {
  HWY_DYNAMIC_DISPATCH(mark_agreement_simd)(picks, action, bits);
}

}  // namespace fedbandit
#endif
