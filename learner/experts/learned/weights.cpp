#include "learner/experts/learned/weights.h"

#include <algorithm>
#include <string>
#include <utility>

namespace fedbandit::learned {
namespace {

constexpr std::size_t kBlockCells = 64;  // Few, since only the blocks that change are sent.

using BlockSums = std::array<double, 2 * kBlockCells>;  // Each cell's precision, then its pull.

BlockSums read_sums(const Block& block, View view) {
  BlockSums sums;
  block.read(view, sums);
  return sums;
}

// Written with conditions that compile to no branch.
Belief believe(double precision, double pull, double prior_precision) {
  constexpr double kLargest = 100;
  const double variance = 1 / ((precision > 0 ? precision : 0) + prior_precision);
  double mean = pull * variance;
  mean = mean < kLargest ? mean : kLargest;
  mean = mean > -kLargest ? mean : -kLargest;
  return {static_cast<float>(mean), static_cast<float>(variance)};
}

// A step of Fisher scoring on the marginal likelihood of the variance of some weights.
class VarianceStep {
 public:
  void add(const BlockSums& sums, double prior_precision, double dispersion) {
    const double scale = 1 / dispersion;
    for (std::size_t i = 0; i < sums.size(); i += 2) {
      const double precision = sums[i];
      if (precision <= 0) continue;
      const double variance = 1 / (precision + prior_precision);
      excess_ += (sums[i + 1] * sums[i + 1] * scale - precision) * variance * variance;
      weight_ += precision * precision * variance * variance;
    }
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

void Weights::open(const Outlook& outlook) {
  Beliefs& beliefs = views_[outlook.view];
  const bool due =
      beliefs.prior.get().era != outlook.era || outlook.count >= beliefs.prior.get().due;
  if (due || beliefs.cells.empty()) {
    blocks_.resize((mask_ + 1) / kBlockCells);
    for (const auto& [id, sum] : section_.sums()) block(number_in(id.name) % blocks_.size());
    if (due) estimate_prior(outlook, beliefs.prior.edit());
    derive_beliefs(outlook.view);
  } else if (beliefs.merges != section_.merges()) {
    follow_merges(outlook.view);
  }
  open_ = beliefs.cells.data();
}

// Following pointers and storing through them are in separate loops, here and below, which lets the
// CPU work on many cells at once.
void Weights::learn(std::span<const Term> terms, double curvature, double surprise) {
  updates_.resize(terms.size());
  Update* update = updates_.data();
  for (const Term& term : terms) {
    const std::size_t cell = term.key & mask_;
    std::optional<Block>& known = blocks_[cell / kBlockCells];
    Block& sums = known ? *known : block(cell / kBlockCells);
    const double precision = curvature * term.value * term.value;
    *update++ = {cell, &sums.add()[2 * (cell % kBlockCells)], precision,
                 precision * open_[cell].mean + surprise * term.value};
  }
  for (const Update& each : updates_) {
    each.fresh[0] += each.precision;
    each.fresh[1] += each.pull;
  }
  for (const View view : {kAll, kRecent, kSite}) {
    if (!views_[view].cells.empty()) revise_beliefs(view);
  }
}

void Weights::revise_beliefs(View view) {
  for (Update& update : updates_) {
    const Block& sums = *blocks_[update.cell / kBlockCells];
    update.precision = sums.at(view, 2 * (update.cell % kBlockCells));
    update.pull = sums.at(view, 2 * (update.cell % kBlockCells) + 1);
  }
  Belief* const cells = views_[view].cells.data();
  const double* const priors = views_[view].prior.get().precisions.data();
  const unsigned cell_bits = shape_.cell_bits;
  for (const Update& update : updates_) {
    cells[update.cell] = believe(update.precision, update.pull, priors[update.cell >> cell_bits]);
  }
}

Block& Weights::block(std::size_t index) {
  if (!blocks_[index]) blocks_[index].emplace(section_, std::to_string(index), 2 * kBlockCells);
  return *blocks_[index];
}

void Weights::estimate_prior(const Outlook& outlook, Prior& prior) const {
  constexpr double kGrowth = 1.25;
  constexpr double kLeastGrowth = 16;
  constexpr int kStepsAtFirst = 4;  // A node may start from large statistics.
  const bool first = prior.due == 0 || prior.era != outlook.era;
  if (first) prior.precisions.fill(prior.overall = 1 / shape_.variance);
  prior.era = outlook.era;
  prior.due = outlook.count * kGrowth + kLeastGrowth;

  for (int step = 0; step < (first ? kStepsAtFirst : 1); ++step) {
    VarianceStep overall;
    std::vector<VarianceStep> regions(std::size_t{1} << shape_.region_bits);
    for (std::size_t index = 0; index < blocks_.size(); ++index) {
      if (!blocks_[index]) continue;
      const BlockSums sums = read_sums(*blocks_[index], outlook.view);
      const std::size_t region = index * kBlockCells >> shape_.cell_bits;
      overall.add(sums, prior.overall, outlook.dispersion);
      regions[region].add(sums, prior.precisions[region], outlook.dispersion);
    }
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
  for (std::size_t index = 0; index < blocks_.size(); ++index) {
    if (blocks_[index]) derive_block(view, index);
  }
}

void Weights::follow_merges(View view) {
  const std::uint64_t seen = std::exchange(views_[view].merges, section_.merges());
  for (const auto& [id, sum] : section_.sums()) {
    if (sum.merged_at() > seen) derive_block(view, number_in(id.name) % blocks_.size());
  }
}

void Weights::derive_block(View view, std::size_t index) {
  const BlockSums sums = read_sums(block(index), view);
  const std::size_t first = index * kBlockCells;
  const double prior = views_[view].prior.get().precisions[first >> shape_.cell_bits];
  Belief* const cells = &views_[view].cells[first];
#pragma omp simd
  for (std::size_t i = 0; i < kBlockCells; ++i)
    cells[i] = believe(sums[2 * i], sums[2 * i + 1], prior);
}

}  // namespace fedbandit::learned
