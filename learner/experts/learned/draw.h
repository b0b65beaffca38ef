#pragma once

#include <cstdint>

#include "common/base/hash.h"

namespace fedbandit::learned {

// The random choices of learning. They come from the decision's ticket, so all its lessons agree.
enum class Draw : std::uint8_t { scales, candidate, sparse_column, group, lesson, curvature };

constexpr std::uint64_t draw(std::uint64_t ticket, Draw purpose) {
  return random_at(~ticket, static_cast<std::uint64_t>(purpose));
}

}  // namespace fedbandit::learned
