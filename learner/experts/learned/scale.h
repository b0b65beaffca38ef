#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "learner/statistics/local_statistics.h"

namespace fedbandit::learned {

// Turns a raw x into u = (x - centre) gain, which compress() then shapes.
struct Scale {
  double centre = 0;
  double gain = 1;
  float shift = 0;
  float line = 1;
  float root = 0;
  float offset = 0;
};

// The scales of one named number or array. They follow the cluster's first few hundred values and
// then stay put. Examples learnt meanwhile are only a little blurred, so there is no warm-up to
// wait for and nothing for nodes to agree on.
class Field {
 public:
  static constexpr std::size_t kSumsPerValue = 24;

  explicit Field(Sum& sums) : sums_(&sums) { refresh(); }

  // Catches up with a merge. Both return whether the scales may have changed.
  bool refresh();
  bool observe(std::span<const double> values, std::uint64_t random_bits);

  [[nodiscard]] std::span<const Scale> scales() const { return scales_; }
  [[nodiscard]] bool settled() const { return settled_; }

  static constexpr std::size_t sums_for(std::size_t width) { return 1 + kSumsPerValue * width; }

 private:
  Sum* sums_;
  double rows_ = -1;
  bool settled_ = false;
  std::vector<Scale> scales_;
  std::vector<double> limits_;
};

}  // namespace fedbandit::learned
