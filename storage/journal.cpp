#include "storage/journal.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

namespace fedbandit {
namespace {

constexpr std::size_t kRecentBytes = std::size_t{8} << 20;

Error missing_record(std::uint64_t position) {
  return {Code::internal,
          std::format("the journal is damaged: it has no record at byte {}", position)};
}

std::string_view first_record(std::string_view records, std::uint64_t position) {
  const std::size_t size = message_size(records);
  if (size > records.size()) throw missing_record(position);
  return records.substr(0, size);
}

}  // namespace

std::uint64_t Journal::scan(std::uint64_t position, const Visit& visit) const {
  std::string aligned;
  store_.scan(ColumnFamily::journal, number_key(position), [&](auto key, std::string_view chunk) {
    const std::uint64_t first = key_number(key);
    if (position < first || position - first > chunk.size()) throw missing_record(position);
    aligned = chunk.substr(position - first);
    for (std::string_view rest = aligned; !rest.empty();) {
      const std::string_view record = first_record(rest, position);
      const bool more = visit(position, record);
      position += record.size();
      if (!more) return false;
      rest.remove_prefix(record.size());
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
  store_.scan(ColumnFamily::journal, number_key(position), [&](auto key, std::string_view bytes) {
    stored = {key_number(key), std::make_shared<const std::string>(bytes)};
    return false;
  });
  if (!stored.holds(position)) throw missing_record(position);
  return stored;
}

std::uint64_t Journal::begin_record() {
  if (tail_.size() - (cuts_.empty() ? 0 : cuts_.back()) >= kChunkBytes) {
    cuts_.push_back(tail_.size());
  }
  return end();
}

void Journal::append_recovered(std::string_view records, const Visit& visit) {
  while (!records.empty()) {
    const std::string_view record = first_record(records, end());
    const std::uint64_t position = begin_record();
    tail_ += record;
    visit(position, record);
    records.remove_prefix(record.size());
  }
}

void Journal::flush(WriteBatch& batch, std::size_t unwritten_bytes) {
  if (tail_.empty()) return;
  cuts_.push_back(tail_.size());
  std::size_t first = 0;
  for (const std::size_t cut : cuts_) {
    const Chunk& chunk = recent_.emplace_back(Chunk{
        tail_position_ + first, std::make_shared<const std::string>(tail_, first, cut - first)});
    batch.put(ColumnFamily::journal, number_key(chunk.position), chunk.bytes);
    first = cut;
  }
  tail_position_ += tail_.size();
  recent_bytes_ += tail_.size();
  unwritten_bytes += tail_.size();
  cuts_.clear();
  tail_.clear();
  if (tail_.capacity() > kRecentBytes) tail_.shrink_to_fit();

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
  batch.release_before(ColumnFamily::journal, number_key(start_));
}

}  // namespace fedbandit
