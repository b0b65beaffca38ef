#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// A weighted sum of x x'. Its lower triangle is kept as bands of rows, so that x can grow at the
// end and no block is large.
class Scatter {
 public:
  static constexpr std::size_t kBand = 16;

  Scatter(LocalSection& section, std::string name) : section_(&section), name_(std::move(name)) {}

  // x is padded with zeros to whole bands.
  void add(double weight, std::span<const double> x);
  // Fills the lower triangle of a row-major matrix with `size` rows.
  void read(View view, std::size_t size, std::vector<double>& matrix);

  static constexpr std::size_t sums_for(std::size_t size) {
    const std::size_t bands = (size + kBand - 1) / kBand;
    return bands * (bands + 1) / 2 * kBand * kBand;
  }

 private:
  Block& band(std::size_t index);

  LocalSection* section_;
  std::string name_;
  std::vector<Block> bands_;
};

}  // namespace fedbandit::learned
