#include "learner/experts/learned/fit.h"

#include <algorithm>
#include <format>

namespace fedbandit::learned {
namespace {

double due_after(double count) {
  constexpr double kTiny = 1e-6;
  return count * (count < 500 ? 1.08 : 1.15) + kTiny;
}

}  // namespace

Fit::Fit(LocalSection& section, const std::string& name, View view)
    : kept_progress_(section, std::format("progress/{}/{}", int{view}, name)),
      kept_values_(&section.cache(std::format("fit/{}/{}", int{view}, name))) {
  load();
}

void Fit::renew(Progress now, std::span<const float> values) {
  // Failures fall when late rewards come. Keeping the peaks stops a refit at each swing.
  if (need(now) != Need::refit_now) {
    std::ranges::transform(now.counts, made_at_.counts, now.counts.begin(), std::ranges::max);
  }
  kept_progress_.edit() = now;
  std::ranges::copy(values, kept_values_->edit<float>(values.size()).begin());
  load();
}

void Fit::load() {
  made_at_ = kept_progress_.get();
  std::ranges::transform(made_at_.counts, due_.begin(), due_after);
  const std::span<const float> values = kept_values_->read<float>();
  values_.assign(values.begin(), values.end());
}

std::array<Fit, kViews> fits_for_views(LocalSection& section, const std::string& name) {
  return {Fit(section, name, kAll), Fit(section, name, kRecent), Fit(section, name, kSite)};
}

}  // namespace fedbandit::learned
