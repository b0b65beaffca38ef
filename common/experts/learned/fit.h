#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "common/experts/learned/view.h"

namespace fedbandit::learned {

// How far the data behind a fit has come.
struct Progress {
  std::uint64_t era = 0;
  std::uint64_t size = 0;          // Of the fit's input.
  std::array<double, 2> counts{};  // Of any two things that bear on it.
};

enum class Need : std::uint8_t { nothing, refit_soon, refit_now };

// Numbers derived from sums. They are renewed as the data grows by a fixed share, so all the refits
// of a run cost only the logarithm of its length.
class Fit {
 public:
  Fit(LocalSection& section, const std::string& name, View view)
      : stamp_(section, "stamp/" + std::to_string(view) + "/" + name),
        values_(&section.note("fit/" + std::to_string(view) + "/" + name)) {}

  [[nodiscard]] std::span<const float> values() const { return values_->read<float>(); }
  [[nodiscard]] Progress made_at() const { return stamp_.get(); }

  [[nodiscard]] Need need(const Progress& now) const {
    const Progress then = made_at();
    if (values().empty() || then.era != now.era || then.size != now.size) return Need::refit_now;
    const bool grown =
        now.counts[0] > due_after(then.counts[0]) || now.counts[1] > due_after(then.counts[1]);
    return grown ? Need::refit_soon : Need::nothing;
  }

  // The values to fill in; there must be at least one.
  std::span<float> renew(Progress now, std::size_t count) {
    // Failures fall when late rewards come. Keeping the peaks stops a refit at each swing.
    if (need(now) != Need::refit_now) {
      for (std::size_t i = 0; i < 2; ++i) {
        now.counts[i] = std::max(now.counts[i], made_at().counts[i]);
      }
    }
    stamp_.edit() = now;
    return values_->edit<float>(count);
  }

 private:
  static double due_after(double count) { return count * (count < 500 ? 1.05 : 1.15) + 1e-6; }

  Kept<Progress> stamp_;
  Note* values_;
};

inline std::array<Fit, kViews> fits_for_views(LocalSection& section, const std::string& name) {
  return {Fit(section, name, kAll), Fit(section, name, kRecent), Fit(section, name, kSite)};
}

}  // namespace fedbandit::learned
