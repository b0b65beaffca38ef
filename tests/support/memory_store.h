#pragma once

#include <array>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "storage/store.h"

namespace fedbandit {

// A store that can lose power. A copy of it is a copy of the disk.
class MemoryStore final : public Store {
 public:
  void write(const WriteBatch& batch) override {
    apply(batch, written_);
    unsynced_.push_back(batch);
  }

  void sync() override {
    for (const WriteBatch& batch : unsynced_) apply(batch, synced_);
    unsynced_.clear();
  }

  [[nodiscard]] std::optional<std::string> get(Shelf shelf, std::string_view key) const override {
    const Keys& keys = written_[index(shelf)];
    const auto found = keys.find(key);
    return found == keys.end() ? std::nullopt : std::optional(*found->second);
  }

  void scan(Shelf shelf, std::string_view from, const Visit& visit) const override {
    const Keys& keys = written_[index(shelf)];
    auto entry = keys.upper_bound(from);
    if (entry != keys.begin()) --entry;
    while (entry != keys.end() && visit(entry->first, *entry->second)) ++entry;
  }

  [[nodiscard]] std::size_t unsynced_batches() const { return unsynced_.size(); }

  // The first `lucky` of the unsynced batches had reached the disk anyway.
  void lose_power(std::size_t lucky = 0) {
    unsynced_.resize(lucky);
    sync();
    written_ = synced_;
  }

  [[nodiscard]] std::size_t bytes(Shelf shelf) const {
    std::size_t total = 0;
    for (const auto& [key, value] : written_[index(shelf)]) total += key.size() + value->size();
    return total;
  }

 private:
  using Keys = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;
  using Shelves = std::array<Keys, 3>;

  static std::size_t index(Shelf shelf) { return std::to_underlying(shelf); }

  static void apply(const WriteBatch& batch, Shelves& shelves) {
    for (const WriteBatch::Change& change : batch.changes()) {
      Keys& keys = shelves[index(change.shelf)];
      switch (change.kind) {
        case WriteBatch::Kind::put:
          keys[change.key] = change.value;
          break;
        case WriteBatch::Kind::erase:
          keys.erase(change.key);
          break;
        case WriteBatch::Kind::erase_prefix:
          std::erase_if(keys,
                        [&](const auto& entry) { return entry.first.starts_with(change.key); });
          break;
        case WriteBatch::Kind::release_before:
          keys.erase(keys.begin(), keys.lower_bound(change.key));
          break;
      }
    }
  }

  Shelves written_;
  Shelves synced_;
  std::vector<WriteBatch> unsynced_;
};

}  // namespace fedbandit
