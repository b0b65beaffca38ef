#include "learner/experts/learned/view.h"

#include <charconv>
#include <format>

namespace fedbandit::learned {

Block::Block(LocalSection& section, std::string_view name, std::size_t size)
    : sum_(&section.sum(name, size)),
      forgotten_(&section.cache(std::format("forgotten/{}/{}", name, size))) {}

void Block::read(View view, std::span<double> out) const {
  if (view == kSite) {
    sum_->read_site(out);
  } else {
    sum_->read_cluster(out);
  }
  const std::span<const double> gone = forgotten(view);
  if (view == kAll || gone.empty()) return;
#pragma omp simd
  for (std::size_t i = 0; i < out.size(); ++i) out[i] -= gone[i];
}

void Block::forget(Whose whose) {
  const std::size_t size = sum_->size();
  const std::span<double> both = forgotten_->edit<double>(2 * size);
  if (whose == Whose::everyones) sum_->read_site(both.last(size));
  for (std::size_t i = 0; i < size; ++i) both[i] = sum_->cluster(i) - at(kSite, i);
}

void forget(LocalSection& section, Whose whose) {
  for (const auto& [id, sum] : section.sums()) Block(section, id.name, id.size).forget(whose);
}

std::uint64_t number_in(std::string_view name) {
  std::uint64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  return number;
}

}  // namespace fedbandit::learned
