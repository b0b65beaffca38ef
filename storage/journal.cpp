#include "storage/journal.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

namespace fedbandit {
namespace {

constexpr std::size_t kRecentBytes = std::size_t{8} << 20;

Error missing_record(std::uint64_t position) {
  return {Code::internal,
          fmt::format("the journal is damaged: it has no record at byte {}", position)};
}

}  // namespace

std::uint64_t Journal::scan(std::uint64_t position, const Visit& visit) const {
  std::string aligned;
  store_.scan(Shelf::journal, number_key(position), [&](auto key, std::string_view chunk) {
    const std::uint64_t first = key_number(key);
    if (position < first || position - first > chunk.size()) throw missing_record(position);
    aligned = chunk.substr(position - first);
    for (std::string_view rest = aligned; !rest.empty();) {
      const std::size_t size = message_size(rest);
      if (size > rest.size()) throw missing_record(position);
      const bool more = visit(position, rest.substr(0, size));
      position += size;
      if (!more) return false;
      rest.remove_prefix(size);
    }
    return true;
  });
  return position;
}

void Journal::open(std::uint64_t start, std::uint64_t end) {
  start_ = start;
  tail_position_ = end;
}

std::string_view Journal::read(std::uint64_t position) {
  if (!tail_.empty() && position >= tail_position_) {
    return std::string_view(tail_).substr(position - tail_position_);
  }
  if (!last_read_.holds(position)) last_read_ = find_chunk(position);
  return std::string_view(*last_read_.bytes).substr(position - last_read_.position);
}

Journal::Chunk Journal::find_chunk(std::uint64_t position) const {
  const auto after = std::ranges::upper_bound(recent_, position, {}, &Chunk::position);
  if (after != recent_.begin()) return *std::prev(after);
  Chunk stored;
  store_.scan(Shelf::journal, number_key(position), [&](auto key, std::string_view bytes) {
    stored = {key_number(key), std::make_shared<const std::string>(bytes)};
    return false;
  });
  if (!stored.holds(position)) throw missing_record(position);
  return stored;
}

void Journal::close_chunk() {
  if (tail_.empty()) return;
  recent_.push_back({tail_position_, std::make_shared<const std::string>(tail_)});
  recent_bytes_ += tail_.size();
  ++unflushed_chunks_;
  tail_position_ += tail_.size();
  tail_.clear();
}

void Journal::flush(WriteBatch& batch, std::size_t unwritten_bytes) {
  close_chunk();
  for (; unflushed_chunks_ > 0; --unflushed_chunks_) {
    const Chunk& chunk = recent_[recent_.size() - unflushed_chunks_];
    batch.put(Shelf::journal, number_key(chunk.position), chunk.bytes);
    unwritten_bytes += chunk.bytes->size();
  }
  const std::size_t kept = std::max(kRecentBytes, unwritten_bytes);
  while (!recent_.empty() && recent_bytes_ - recent_.front().bytes->size() >= kept) {
    recent_bytes_ -= recent_.front().bytes->size();
    recent_.pop_front();
  }
}

void Journal::drop_before(std::uint64_t position, WriteBatch& batch) {
  if (position <= start_) return;
  try {
    start_ = find_chunk(position).position;
  } catch (const Error& error) {
    // Nothing needs that chunk any more, and the next attempt will start beyond it.
    return spdlog::warn("old decisions cannot be read: {}", error.what());
  }
  batch.release_before(Shelf::journal, number_key(start_));
}

}  // namespace fedbandit
