#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/experts/learned/view.h"

namespace fedbandit::learned {

struct Belief {
  float mean;
  float variance;
};

// A hashed table of weights, each with a Gaussian belief. The tally holds the precision and the
// precision times the mean, which add up across lessons and nodes. How large such weights tend to
// be is estimated from the table itself, so a kind of term that carries only noise fades out.
class Weights {
 public:
  // `cells` is a power of two, and `variance` is the first guess at the weights' own.
  Weights(LocalSection& section, std::size_t cells, double variance);

  // Brings the outlook's beliefs up to date, and makes them the ones that at() gives.
  void open(const Outlook& outlook);
  [[nodiscard]] Belief at(std::uint64_t key) const { return open_[key & mask_]; }

  void add(std::uint64_t key, double precision, double pull);
  void forget() { learned::forget(section_); }

 private:
  struct Prior {
    std::uint64_t era;
    double due;  // The count at which to estimate it again.
    double precision;
  };
  struct Beliefs {
    Beliefs(LocalSection& section, View view);

    Kept<Prior> prior;
    std::vector<Belief> cells;  // Always what the sums and `precision` give, or empty.
    double precision = 0;
    std::uint64_t merges = 0;
  };

  Block& block(std::size_t index);
  void find_blocks();
  [[nodiscard]] double estimate_precision(const Outlook& outlook, double before) const;
  template <class Visit>
  void for_each_cell(View view, Visit&& visit) const;

  LocalSection& section_;
  std::uint64_t mask_;
  double first_variance_;
  std::vector<std::optional<Block>> blocks_;
  std::array<Beliefs, kViews> views_;
  const Belief* open_ = nullptr;
};

}  // namespace fedbandit::learned
