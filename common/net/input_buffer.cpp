#include "common/net/input_buffer.h"

#include <algorithm>
#include <cstring>

namespace fedbandit {
namespace {

constexpr std::size_t kSmallest = 2048;

}  // namespace

std::size_t InputBuffer::next_capacity() const {
  const std::size_t held = end_ - begin_;
  if (held == 0 && capacity_ > roomy_) return roomy_;
  const bool cramped = end_ == capacity_ && (held > capacity_ / 2 || capacity_ < roomy_);
  return std::max(kSmallest, cramped ? 2 * capacity_ : capacity_);
}

std::span<char> InputBuffer::make_room() {
  const std::string_view held = text();
  if (const std::size_t capacity = next_capacity(); capacity != capacity_) {
    auto words = std::make_unique_for_overwrite<Word[]>(capacity / sizeof(Word));
    held.copy(reinterpret_cast<char*>(words.get()), held.size());
    words_ = std::move(words);
    capacity_ = capacity;
  } else if (begin_ > 0) {
    std::memmove(bytes(), held.data(), held.size());
  }
  begin_ = 0;
  end_ = held.size();
  return {bytes() + end_, capacity_ - end_};
}

}  // namespace fedbandit
