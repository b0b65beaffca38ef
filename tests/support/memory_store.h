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

  [[nodiscard]] std::optional<std::string> get(ColumnFamily family,
                                               std::string_view key) const override {
    const Keys& keys = written_[index(family)];
    const auto found = keys.find(key);
    return found == keys.end() ? std::nullopt : std::optional(*found->second);
  }

  void scan(ColumnFamily family, std::string_view from, const Visit& visit) const override {
    const Keys& keys = written_[index(family)];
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

  [[nodiscard]] std::size_t bytes(ColumnFamily family) const {
    std::size_t total = 0;
    for (const auto& [key, value] : written_[index(family)]) total += key.size() + value->size();
    return total;
  }

 private:
  using Keys = std::map<std::string, std::shared_ptr<const std::string>, std::less<>>;
  using Families = std::array<Keys, 3>;

  static std::size_t index(ColumnFamily family) { return std::to_underlying(family); }

  static void apply(const WriteBatch& batch, Families& families) {
    for (const WriteBatch::Change& change : batch.changes()) {
      Keys& keys = families[index(change.family)];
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

  Families written_;
  Families synced_;
  std::vector<WriteBatch> unsynced_;
};

}  // namespace fedbandit
