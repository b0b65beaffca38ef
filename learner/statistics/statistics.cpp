#include "learner/statistics/statistics.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>

#include "common/base/error.h"

namespace fedbandit {
namespace {

bool all_summable(std::span<const double> values) {
  constexpr double kLargest = 1e150;
  return std::ranges::all_of(values, [](double x) { return std::abs(x) < kLargest; });
}

}  // namespace

std::string section_prefix(std::uint64_t fingerprint) {
  return std::format("{:016x}/", fingerprint);
}

bool compatible(std::span<const double> a, std::span<const double> b) {
  const auto shared = a.first(std::min(a.size(), b.size()));
  return std::equal(shared.begin(), shared.end(), b.begin());
}

bool add(Section& total, const Section& delta) {
  if (!compatible(total.basis, delta.basis)) return false;
  if (delta.basis.size() > total.basis.size()) total.basis = delta.basis;
  for (const auto& [id, values] : delta.blocks) {
    std::vector<double>& sums = total.blocks[id];
    sums.resize(id.size);
    std::transform(sums.begin(), sums.end(), values.begin(), sums.begin(), std::plus{});
  }
  return true;
}

void check(const SufficientStatistics& statistics) {
  for (const auto& [name, section] : statistics) {
    if (!std::ranges::all_of(section.basis, [](double x) { return std::isfinite(x); })) {
      throw Error(std::format("the basis of section {} is not finite", quote(name)));
    }
    for (const auto& [id, values] : section.blocks) {
      if (values.size() != id.size) {
        throw Error(std::format("block {} of section {} has {} numbers instead of {}",
                                quote(id.name), quote(name), values.size(), id.size));
      }
      if (!all_summable(values)) {
        throw Error(std::format("block {} of section {} has a number that is not finite",
                                quote(id.name), quote(name)));
      }
    }
  }
}

}  // namespace fedbandit
