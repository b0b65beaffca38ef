#pragma once

#include <cstdint>

#include "common/base/hash.h"

namespace fedbandit::learned {

// The random choices of learning. They come from the decision's random bits, so all its examples
// agree.
enum class Draw : std::uint8_t { scales, candidate, sparse_column, group, example, curvature };

constexpr std::uint64_t draw(std::uint64_t random_bits, Draw purpose) {
  return random_at(~random_bits, static_cast<std::uint64_t>(purpose));
}

}  // namespace fedbandit::learned
