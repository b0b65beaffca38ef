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

}  // namespace

Weights::Beliefs::Beliefs(LocalSection& section, View view)
    : prior(section, "prior/" + std::to_string(view)) {}

Weights::Weights(LocalSection& section, std::size_t cells, double variance)
    : section_(section),
      mask_(cells - 1),
      first_variance_(variance),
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
  constexpr double kGrowth = 1.25;
  Beliefs& beliefs = views_[outlook.view];
  Prior prior = beliefs.prior.get();
  const bool restarted = prior.precision == 0 || prior.era != outlook.era;
  const bool due = restarted || outlook.count >= prior.due;
  if (due || beliefs.cells.empty() || beliefs.merges != section_.merges()) {
    find_blocks();
    if (due) {
      const double before = restarted ? 1 / first_variance_ : prior.precision;
      prior = {outlook.era, outlook.count * kGrowth + 16, estimate_precision(outlook, before)};
      beliefs.prior.edit() = prior;
    }
    beliefs.precision = prior.precision;
    beliefs.merges = section_.merges();
    beliefs.cells.assign(mask_ + 1, believe(0, 0, prior.precision));
    for_each_cell(outlook.view, [&](std::size_t cell, double precision, double pull) {
      beliefs.cells[cell] = believe(precision, pull, prior.precision);
    });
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
    beliefs.cells[cell] = believe(sums.at(view, at), sums.at(view, at + 1), beliefs.precision);
  }
}

Block& Weights::block(std::size_t index) {
  if (!blocks_[index]) blocks_[index].emplace(section_, std::to_string(index), 2 * kBlockCells);
  return *blocks_[index];
}

void Weights::find_blocks() {
  blocks_.resize((mask_ + 1) / kBlockCells);
  for (const auto& [id, sum] : section_.sums()) block(number_in(id.name) % blocks_.size());
}

// One step of Fisher scoring on the marginal likelihood of the weights' variance.
double Weights::estimate_precision(const Outlook& outlook, double before) const {
  constexpr double kFirstGuessWeight = 2;
  constexpr double kRange = 64;
  double excess = kFirstGuessWeight * first_variance_ * outlook.dispersion;
  double weight = kFirstGuessWeight;
  for_each_cell(outlook.view, [&](std::size_t /*cell*/, double precision, double pull) {
    if (precision <= 0) return;
    const double variance = 1 / (precision + before);
    excess += (pull * pull - outlook.dispersion * precision) * variance * variance;
    weight += precision * precision * variance * variance;
  });
  const double variance = excess / (weight * outlook.dispersion);
  // A step is bounded, since the first estimates are wild.
  const double step = 2;
  return 1 / std::clamp(std::clamp(variance, 1 / (step * before), step / before),
                        first_variance_ / kRange, first_variance_ * kRange);
}

}  // namespace fedbandit::learned
