#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "learner/experts/learned/kernels.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// How far the data behind a fit has come.
struct Progress {
  std::uint64_t era = 0;
  std::uint64_t size = 0;          // Of the fit's input.
  std::array<double, 3> counts{};  // Of things that bear on it.
};

enum class Need : std::uint8_t { nothing, refit_soon, refit_now };

// Numbers derived from sums. They are renewed as the data grows by a fixed share, so the refits of
// a run number only the logarithm of its length. They are kept in Notes, as a restart must not
// renew them.
class Fit {
 public:
  Fit(LocalSection& section, const std::string& name, View view);

  [[nodiscard]] const float* values() const { return values_.data(); }
  [[nodiscard]] const Progress& made_at() const { return made_at_; }

  [[nodiscard]] Need need(const Progress& now) const {
    if (values_.empty() || made_at_.era != now.era || made_at_.size != now.size) {
      return Need::refit_now;
    }
    const bool due = now.counts[0] > due_[0] || now.counts[1] > due_[1] || now.counts[2] > due_[2];
    return due ? Need::refit_soon : Need::nothing;
  }

  // There must be at least one value.
  void renew(Progress now, std::span<const float> values);

 private:
  void load();

  Kept<Progress> kept_progress_;
  LocalCache* kept_values_;
  Progress made_at_;
  std::array<double, 3> due_{};
  AlignedFloats values_;
};

std::array<Fit, kViews> fits_for_views(LocalSection& section, const std::string& name);

}  // namespace fedbandit::learned
