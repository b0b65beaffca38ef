#include "common/experts/learned/weights.h"

#include <algorithm>
#include <string>

namespace fedbandit::learned {
namespace {

constexpr std::size_t kBlockCells = 64;  // Few, since only the blocks that change are sent.

Belief believe(double precision, double pull, double prior_precision) {
  constexpr double kLargest = 100;
  const double variance = 1 / (std::max(precision, 0.0) + prior_precision);
  return {static_cast<float>(std::clamp(pull * variance, -kLargest, kLargest)),
          static_cast<float>(variance)};
}

// A step of Fisher scoring on the marginal likelihood of the variance of some weights.
class VarianceStep {
 public:
  void add(double precision, double pull, double prior_precision, double dispersion) {
    const double variance = 1 / (precision + prior_precision);
    excess_ += (pull * pull / dispersion - precision) * variance * variance;
    weight_ += precision * precision * variance * variance;
  }

  // The next prior precision. Early estimates are wild, and one that is too tight ends the
  // exploration that would mend it, so it stays near both the last one and the `expected` one.
  [[nodiscard]] double next(double last, double expected) const {
    constexpr double kExpectedWeight = 2;
    constexpr double kTightest = 8;
    constexpr double kLoosest = 64;
    const double variance = (excess_ + kExpectedWeight / expected) / (weight_ + kExpectedWeight);
    const double precision = 1 / std::clamp(variance, 0.5 / last, 2 / last);
    return std::clamp(precision, expected / kLoosest, expected * kTightest);
  }

 private:
  double excess_ = 0;
  double weight_ = 0;
};

}  // namespace

Weights::Beliefs::Beliefs(LocalSection& section, View view)
    : prior(section, "prior/" + std::to_string(view)) {}

Weights::Weights(LocalSection& section, TableShape shape)
    : section_(section),
      shape_(shape),
      mask_((std::uint64_t{1} << (shape.region_bits + shape.cell_bits)) - 1),
      views_{Beliefs(section, kAll), Beliefs(section, kRecent), Beliefs(section, kSite)} {}

template <class Visit>
void Weights::for_each_cell(View view, Visit&& visit) const {
  std::array<double, 2 * kBlockCells> sums{};
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    if (!blocks_[index]) continue;
    blocks_[index]->read(view, sums);
    for (std::size_t i = 0; i < kBlockCells; ++i) {
      if (sums[2 * i] == 0 && sums[2 * i + 1] == 0) continue;
      visit(index * kBlockCells + i, sums[2 * i], sums[2 * i + 1]);
    }
  }
}

void Weights::open(const Outlook& outlook) {
  Beliefs& beliefs = views_[outlook.view];
  const bool due =
      beliefs.prior.get().era != outlook.era || outlook.count >= beliefs.prior.get().due;
  if (due || beliefs.cells.empty() || beliefs.merges != section_.merges()) {
    blocks_.resize((mask_ + 1) / kBlockCells);
    for (const auto& [id, sum] : section_.sums()) block(number_in(id.name) % blocks_.size());
    if (due) estimate_prior(outlook, beliefs.prior.edit());
    derive_beliefs(outlook.view);
  }
  open_ = beliefs.cells.data();
}

void Weights::add(std::uint64_t key, double precision, double pull) {
  const std::size_t cell = key & mask_;
  const std::size_t at = 2 * (cell % kBlockCells);
  Block& sums = block(cell / kBlockCells);
  const std::span<double> fresh = sums.add();
  fresh[at] += precision;
  fresh[at + 1] += pull;
  for (const View view : {kAll, kRecent, kSite}) {
    Beliefs& beliefs = views_[view];
    if (beliefs.cells.empty()) continue;
    beliefs.cells[cell] = believe(sums.at(view, at), sums.at(view, at + 1),
                                  beliefs.prior.get().precisions[cell >> shape_.cell_bits]);
  }
}

Block& Weights::block(std::size_t index) {
  if (!blocks_[index]) blocks_[index].emplace(section_, std::to_string(index), 2 * kBlockCells);
  return *blocks_[index];
}

void Weights::estimate_prior(const Outlook& outlook, Prior& prior) const {
  constexpr double kGrowth = 1.25;
  constexpr double kLeastGrowth = 16;
  constexpr int kStepsAtFirst = 4;  // A node may start from a large tally.
  const bool first = prior.due == 0 || prior.era != outlook.era;
  if (first) prior.precisions.fill(prior.overall = 1 / shape_.variance);
  prior.era = outlook.era;
  prior.due = outlook.count * kGrowth + kLeastGrowth;

  for (int step = 0; step < (first ? kStepsAtFirst : 1); ++step) {
    VarianceStep overall;
    std::vector<VarianceStep> regions(std::size_t{1} << shape_.region_bits);
    for_each_cell(outlook.view, [&](std::size_t cell, double precision, double pull) {
      if (precision <= 0) return;
      const std::size_t region = cell >> shape_.cell_bits;
      overall.add(precision, pull, prior.overall, outlook.dispersion);
      regions[region].add(precision, pull, prior.precisions[region], outlook.dispersion);
    });
    prior.overall = overall.next(prior.overall, 1 / shape_.variance);
    for (std::size_t i = 0; i < regions.size(); ++i) {
      prior.precisions[i] =
          regions.size() == 1 ? prior.overall : regions[i].next(prior.precisions[i], prior.overall);
    }
  }
}

void Weights::derive_beliefs(View view) {
  Beliefs& beliefs = views_[view];
  const auto& precisions = beliefs.prior.get().precisions;
  beliefs.merges = section_.merges();
  beliefs.cells.clear();
  beliefs.cells.reserve(mask_ + 1);
  for (const double precision : std::span(precisions).first(1U << shape_.region_bits)) {
    beliefs.cells.insert(beliefs.cells.end(), 1U << shape_.cell_bits, believe(0, 0, precision));
  }
  for_each_cell(view, [&](std::size_t cell, double precision, double pull) {
    beliefs.cells[cell] = believe(precision, pull, precisions[cell >> shape_.cell_bits]);
  });
}

}  // namespace fedbandit::learned
