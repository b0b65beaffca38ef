#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

// Keys are kept apart by how they are written.
enum class ColumnFamily : std::uint8_t {
  state,    // Overwritten again and again.
  journal,  // Appended in key order, and dropped from the front.
  archive,  // Large, and written once.
};

// Changes that reach the disk together or not at all, in the order given.
class WriteBatch {
 public:
  enum class Kind : std::uint8_t { put, erase, erase_prefix, release_before };
  struct Change {
    Kind kind;
    ColumnFamily family;
    std::string key;
    std::shared_ptr<const std::string> value;
  };

  void put(ColumnFamily family, std::string key, std::string value);
  void put(ColumnFamily family, std::string key, std::shared_ptr<const std::string> value);
  void erase(ColumnFamily family, std::string key) { add(Kind::erase, family, std::move(key)); }
  void erase_prefix(ColumnFamily family, std::string key) {
    add(Kind::erase_prefix, family, std::move(key));
  }
  // Lets the store drop any of the keys before this one, once the batch is durable.
  void release_before(ColumnFamily family, std::string key) {
    add(Kind::release_before, family, std::move(key));
  }

  void append(WriteBatch later);

  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  [[nodiscard]] bool empty() const { return changes_.empty(); }
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

 private:
  void add(Kind kind, ColumnFamily family, std::string key);

  std::vector<Change> changes_;
  std::size_t bytes_ = 0;
};

// An ordered key-value store. Any thread may read it, and one at a time write or sync. Faults throw
// Error with Code::unavailable.
class Store {
 public:
  // Return false to stop. The views are valid only during the call.
  using Visit = std::function<bool(std::string_view key, std::string_view value)>;

  virtual ~Store() = default;

  // On return the batch survives the death of the process. After a fault it may be tried again.
  virtual void write(const WriteBatch& batch) = 0;
  // On return every batch written before the call survives a power cut.
  virtual void sync() = 0;

  [[nodiscard]] virtual std::optional<std::string> get(ColumnFamily family,
                                                       std::string_view key) const = 0;
  // Visits keys in order, from the last one at or before `from`, or else from the first.
  virtual void scan(ColumnFamily family, std::string_view from, const Visit& visit) const = 0;

  void for_each_value(ColumnFamily family, std::string_view prefix,
                      const std::function<void(std::string_view value)>& visit) const;
};

// Keys that sort as the numbers do.
std::string number_key(std::uint64_t number);
std::uint64_t key_number(std::string_view key);
// One part of a key, such that no text is a prefix of another.
std::string key_part(std::string_view text);

// Marks an empty store as this role's, in this release's format. Throws Error for a store of
// another role or of a newer format.
void check_format(Store& store, std::string_view role);

}  // namespace fedbandit
