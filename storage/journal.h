#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/wire/message.h"
#include "storage/store.h"

namespace fedbandit {

// An endless run of Cap'n Proto messages, each known by its byte position. Many go under one key,
// which is several times cheaper than a key each. The newest stay in memory, where most rewards
// find their decisions.
class Journal {
 public:
  // Return false to stop. The record is valid only during the call.
  using Visit = std::function<bool(std::uint64_t position, std::string_view record)>;

  explicit Journal(const Store& store) : store_(store) {}

  // Visits the written records from `position` on, and returns the position after the last one
  // visited. Throws Error if any is missing.
  std::uint64_t scan(std::uint64_t position, const Visit& visit) const;
  // Comes before the first append.
  void open(std::uint64_t start, std::uint64_t end);

  [[nodiscard]] std::uint64_t start() const { return start_; }
  [[nodiscard]] std::uint64_t end() const { return tail_position_ + tail_.size(); }

  // Returns the record's position.
  template <class Root, class Fill>
  std::uint64_t append(Fill&& fill) {
    const std::uint64_t position = begin_record();
    writer_.append<Root>(tail_, fill);
    return position;
  }
  // Appends records that an earlier run wrote, and visits each.
  void append_recovered(std::string_view records, const Visit& visit);

  // What was appended since the last flush.
  [[nodiscard]] std::string_view tail() const { return tail_; }
  [[nodiscard]] bool has_whole_chunk() const { return tail_.size() >= kChunkBytes; }

  // Begins with the record at `position`. Valid until the next call.
  std::string_view read(std::uint64_t position);

  // Adds what was appended to the batch. `unwritten_bytes` of earlier batches have yet to reach
  // the store, so at least that much is kept in memory.
  void flush(WriteBatch& batch, std::size_t unwritten_bytes);
  // Drops the whole chunks before `position`, which must lie in what has been flushed.
  void drop_before(std::uint64_t position, WriteBatch& batch);

 private:
  // Reading one old record costs reading its chunk.
  static constexpr std::size_t kChunkBytes = std::size_t{32} << 10;

  struct Chunk {
    std::uint64_t position = 0;
    std::shared_ptr<const std::string> bytes;

    [[nodiscard]] bool holds(std::uint64_t record) const {
      return bytes && record >= position && record - position < bytes->size();
    }
  };

  std::uint64_t begin_record();
  [[nodiscard]] Chunk find_chunk(std::uint64_t position) const;

  const Store& store_;
  MessageWriter writer_;
  std::uint64_t start_ = 0;
  std::deque<Chunk> recent_;
  std::size_t recent_bytes_ = 0;
  Chunk last_read_;
  std::uint64_t tail_position_ = 0;
  std::string tail_;
  std::vector<std::size_t> cuts_;  // Where the tail will be cut into chunks.
};

}  // namespace fedbandit
