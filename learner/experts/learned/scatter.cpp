#include "learner/experts/learned/scatter.h"

#include <algorithm>

#include "learner/experts/learned/kernels.h"

namespace fedbandit::learned {

void Scatter::add(double weight, std::span<const double> x) {
  for (std::size_t first = 0; first < x.size(); first += kBand) {
    add_outer(weight, x.subspan(first, kBand), x.first(first + kBand),
              band(first / kBand).add().data());
  }
}

void Scatter::read(View view, std::size_t size, std::vector<double>& matrix) {
  // Each band is read into the spare end, and its rows are moved from there.
  matrix.resize(size * size + kBand * round_up(size, kBand));
  for (std::size_t first = 0; first < size; first += kBand) {
    const std::size_t width = first + kBand;
    const std::span<double> rows = std::span(matrix).last(kBand * width);
    band(first / kBand).read(view, rows);
    for (std::size_t row = first; row < std::min(width, size); ++row) {
      std::copy_n(&rows[(row - first) * width], row + 1, &matrix[row * size]);
    }
  }
}

// A block's size is part of its identity, so the bands can share a name.
Block& Scatter::band(std::size_t index) {
  while (bands_.size() <= index) {
    bands_.emplace_back(*section_, name_, kBand * kBand * (bands_.size() + 1));
  }
  return bands_[index];
}

}  // namespace fedbandit::learned
