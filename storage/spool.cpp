#include "storage/spool.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

#include "common/base/hash.h"

namespace fedbandit {
namespace {

// Comes before each run of records.
struct SpoolLabel {
  std::uint64_t position;
  std::uint64_t size;
  std::uint64_t checksum;
};

std::uint64_t spool_checksum(std::uint64_t run, std::uint64_t position, std::string_view records) {
  return random_at(hash(records) ^ run, position);
}

void list_spooled(std::string_view half, std::uint64_t run,
                  std::map<std::uint64_t, std::string_view>& by_position) {
  for (SpoolLabel label{}; half.size() >= sizeof label; half.remove_prefix(label.size)) {
    std::memcpy(&label, half.data(), sizeof label);
    half.remove_prefix(sizeof label);
    if (label.size == 0 || label.size > half.size()) return;
    const std::string_view records = half.substr(0, label.size);
    if (label.checksum != spool_checksum(run, label.position, records)) return;
    by_position[label.position] = records;
  }
}

}  // namespace

std::string Spool::recover(std::uint64_t earlier_run, std::uint64_t position) {
  const std::string bytes = file_.read();
  const std::string_view all = bytes;
  const std::size_t half = file_.capacity() / 2;
  std::map<std::uint64_t, std::string_view> by_position;
  list_spooled(all.substr(0, half), earlier_run, by_position);
  list_spooled(all.substr(std::min(half, all.size())), earlier_run, by_position);

  std::string records;
  while (by_position.contains(position + records.size())) {
    records += by_position[position + records.size()];
  }
  end_ = position + records.size();
  half_ends_.fill(end_);
  filled_ = half;
  return records;
}

void Spool::offer(std::string_view records, std::uint64_t stored) {
  stored_ = std::max(stored_, stored);
  if (records.empty()) return;
  const bool kept = !std::exchange(broken_off_, false) && keep(records);
  end_ += records.size();
  if (kept) {
    half_ends_[half_] = end_;
  } else {
    gap_end_ = end_;
  }
}

bool Spool::keep(std::string_view records) {
  const std::size_t half = file_.capacity() / 2;
  const std::size_t size = sizeof(SpoolLabel) + records.size();
  if (filled_ + size > half) {
    if (size > half || half_ends_[1 - half_] > stored_) return false;
    half_ = 1 - half_;
    filled_ = 0;
  }
  const SpoolLabel label{end_, records.size(), spool_checksum(run_, end_, records)};
  const std::string_view head(reinterpret_cast<const char*>(&label), sizeof label);
  if (!file_.write(half_ * half + filled_, head, records)) return false;
  filled_ += size;
  return true;
}

}  // namespace fedbandit
