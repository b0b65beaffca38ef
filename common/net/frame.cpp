#include "common/net/frame.h"

#include <bit>
#include <format>

namespace fedbandit {
namespace {

static_assert(std::endian::native == std::endian::little);

// The table is 32-bit numbers: the count of segments less one, then each one's length in words.
std::uint64_t table_entry(std::span<const Word> table, std::size_t index) {
  return static_cast<std::uint32_t>(table[index / 2] >> (index % 2 * 32));
}

}  // namespace

Split split_frames(std::span<const Word> input, std::size_t most_bytes, std::size_t most_frames,
                   std::vector<Frame>& frames) {
  Split split;
  for (; most_frames > 0 && !input.empty(); --most_frames) {
    const std::uint64_t segments = table_entry(input, 0) + 1;
    if (segments > kMostSegments) {
      split.refusal = {Code::invalid, std::format("this port takes unpacked Cap'n Proto frames of "
                                                  "at most {} segments, and that is not one",
                                                  kMostSegments)};
      break;
    }
    std::uint64_t words = segments / 2 + 1;
    if (input.size() < words) break;
    for (std::size_t segment = 1; segment <= segments; ++segment)
      words += table_entry(input, segment);
    if (words > most_bytes / sizeof(Word)) {
      split.refusal = {Code::too_large, std::format("a frame of {} bytes is over the limit of {}",
                                                    words * sizeof(Word), most_bytes)};
      break;
    }
    if (input.size() < words) break;
    frames.push_back(input.first(words));
    input = input.subspan(words);
    split.words += words;
  }
  return split;
}

}  // namespace fedbandit
