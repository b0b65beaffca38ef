#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

struct Belief {
  float mean;
  float variance;
};

// One input to a table's weight.
struct Term {
  std::uint64_t key;
  float value;
};

struct TableShape {
  unsigned region_bits;  // The higher bits of a key that count, which choose its region.
  unsigned cell_bits;    // The lower ones, which choose its cell there.
  double variance;       // The first guess at the weights' own.
};

// A hashed table of weights, each with a Gaussian belief. The statistics hold the precision and
// the precision times the mean, which add up across examples and nodes. How large weights tend to
// be is estimated for each region, so a region that carries only noise fades out.
class Weights {
 public:
  static constexpr unsigned kMostRegionBits = 7;

  Weights(LocalSection& section, TableShape shape);

  // Brings the outlook's beliefs up to date, and makes them the ones that at() gives.
  void open(const Outlook& outlook);
  [[nodiscard]] Belief at(std::uint64_t key) const { return open_[key & mask_]; }

  // Gives each weight its part of an example's parabola, which was made with the open beliefs.
  void learn(std::span<const Term> terms, double curvature, double surprise);
  void forget(Whose whose) { learned::forget(section_, whose); }

 private:
  struct Prior {
    std::uint64_t era;
    double due;  // The count at which to estimate it again, or 0.
    double overall;
    std::array<double, 1U << kMostRegionBits> precisions;
  };
  struct Beliefs {
    Beliefs(LocalSection& section, View view);

    Kept<Prior> prior;
    std::vector<Belief> cells;  // Always what the sums and the prior give, or empty.
    std::uint64_t merges = 0;
  };

  Block& block(std::size_t index);
  void estimate_prior(const Outlook& outlook, Prior& prior) const;
  void derive_beliefs(View view);
  void follow_merges(View view);
  void revise_beliefs(View view);
  void derive_block(View view, std::size_t index);

  LocalSection& section_;
  TableShape shape_;
  std::uint64_t mask_;
  std::vector<std::optional<Block>> blocks_;
  std::array<Beliefs, kViews> views_;
  const Belief* open_ = nullptr;

  struct Update {
    std::size_t cell;
    double* fresh;
    double precision;
    double pull;
  };
  std::vector<Update> updates_;
};

}  // namespace fedbandit::learned
