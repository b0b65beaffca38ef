#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>

#include "common/net/frame.h"

namespace fedbandit {

// Bytes read and not yet consumed. It grows with what really arrives, never with what a peer
// announces, so an idle connection costs little.
class InputBuffer {
 public:
  [[nodiscard]] std::string_view text() const { return {bytes() + begin_, end_ - begin_}; }
  // For a reader that only ever consumes whole words.
  [[nodiscard]] std::span<const Word> words() const {
    return {words_.get() + begin_ / sizeof(Word), (end_ - begin_) / sizeof(Word)};
  }
  void consume(std::size_t count) { begin_ += count; }

  // Where to read to. Nothing else moves the bytes.
  std::span<char> make_room();
  void commit(std::size_t count) { end_ += count; }
  // A busy connection grows to this many bytes, so as to read more at a time, and keeps them.
  void set_roomy(std::size_t bytes) { roomy_ = bytes; }

 private:
  [[nodiscard]] char* bytes() const { return reinterpret_cast<char*>(words_.get()); }
  [[nodiscard]] std::size_t next_capacity() const;

  std::unique_ptr<Word[]> words_;
  std::size_t roomy_ = std::size_t{256} << 10;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace fedbandit
