#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/base/error.h"

namespace fedbandit {

using Word = std::uint64_t;
// One message in Cap'n Proto's standard framing, segment table included: what
// capnp::FlatArrayMessageReader takes.
using Frame = std::span<const Word>;

constexpr std::size_t kMostSegments = 512;

inline std::string_view bytes_of(Frame frame) {
  return {reinterpret_cast<const char*>(frame.data()), frame.size_bytes()};
}

struct Split {
  std::size_t words = 0;           // Taken up by the frames that were found.
  std::optional<Refusal> refusal;  // Of the frame after them. Nothing beyond it can be read.
};

// Appends the whole frames at the start of `input` to `frames`, up to `most_frames` of them. A
// frame is refused as soon as its segment table shows that it is too large.
Split split_frames(std::span<const Word> input, std::size_t most_bytes, std::size_t most_frames,
                   std::vector<Frame>& frames);

}  // namespace fedbandit
