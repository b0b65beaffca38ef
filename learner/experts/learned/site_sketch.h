#pragma once

#include <span>

#include "learner/experts/expert.h"
#include "learner/experts/learned/crosses.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// A short summary of which actions earned rewards in which contexts: the sum of each example's
// terms times its reward, folded into a few buckets.
class SiteSketch {
 public:
  explicit SiteSketch(LocalSection& section);

  void add(const TrainingExample& example, std::span<const Term> terms);
  // Whether this node's differs from the others', both beyond chance and enough to matter. It takes
  // less to go on differing than to start.
  [[nodiscard]] bool differs(bool did_before) const;

 private:
  Block sums_;
};

}  // namespace fedbandit::learned
