#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <random>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "learner/merge/model_set.h"
#include "tests/simulation/stepped_disk.h"
#include "tests/support/memory_store.h"

// The reference model. Where the product keeps sums, it keeps lists of what went into them.
namespace fedbandit::simulation {

inline void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

// Its draws depend on no library's distributions, so a seed replays anywhere.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  std::uint64_t bits() { return bits_(); }
  std::size_t below(std::size_t count) { return bits_() % count; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  template <class Items>
  auto& pick(Items& items) {
    return *std::next(items.begin(), static_cast<std::ptrdiff_t>(below(items.size())));
  }

 private:
  std::mt19937_64 bits_;
};

constexpr std::array kExperts{"first", "second", "third"};
using ByExpert = std::array<double, kExperts.size()>;

// What one decision or reward should teach.
struct Fact {
  std::uint64_t learner = 0;  // It counts only while the model has this learner's fingerprint.
  std::uint64_t decisions = 0;
  std::uint64_t rewards = 0;
  ByExpert gains{};
};

using FactId = std::size_t;
using FactIds = std::vector<FactId>;

// Numbers each model's unbroken lines of learning. 0 is that of a node that never joined.
using Line = std::size_t;

struct LedgerTruth {
  struct Model {
    Line line = 0;
    FactIds counted;
  };

  ByName<Model> models;
  std::set<FactId> received;
};

struct NodeTruth {
  struct Model {
    Line line = 0;
    FactId valid_from = 0;  // Decisions before this one were dropped with an earlier line.
    FactIds merged;
    FactIds sealed;
    FactIds fresh;

    [[nodiscard]] FactIds all() const;
  };

  struct Journalled {
    std::string model;
    FactId fact;
    std::uint64_t journal_end;  // After the batch of calls that it came in.
  };

  // Adds the facts that the run which stood at this truth went on to journal, up to a position.
  void follow_journal(std::uint64_t end);

  ByName<Model> models;
  FactId horizon = 0;  // The node has none of the facts from here on.
  std::shared_ptr<std::vector<Journalled>> run = std::make_shared<std::vector<Journalled>>();
};

// What all the machines of one simulation share.
struct History {
  explicit History(std::uint64_t seed) : dice(seed) {}

  FactId add(const Fact& fact) {
    facts.push_back(fact);
    return facts.size() - 1;
  }
  // Throws unless the model has the counts, and under plain EXP4 the weights, that these give.
  void check(const LocalModel& local, const FactIds& learnt) const;

  Dice dice;
  Now now{};
  std::vector<Fact> facts;
  Line lines = 0;
  std::set<Line> blank_lines;  // Those that an empty ledger began.
  ByName<std::size_t> seen;    // How often each situation of interest arose.
};

// A store, and what should be true of it. Each batch carries the number of the truth as it then
// stood, so whatever a crash or a copy keeps of the one, it keeps of the other.
template <class Truth>
class Drive {
 public:
  // The store is synced as it is opened, as RocksDB's is.
  Truth open() {
    store.sync();
    stamped_ = 0;
    return truth_of(store);
  }

  [[nodiscard]] Truth truth_of(const Store& copy) const {
    const auto stamp = copy.get(ColumnFamily::state, kStampKey);
    return stamp ? truths_.at(key_number(*stamp)) : Truth{};
  }

  // Comes after every step that may have submitted a batch. With a `key`, only the batches that
  // change it count.
  void stamp(SteppedDisk& disk, const Truth& truth, std::string_view key = {}) {
    const std::uint64_t batches = disk.submitted() - std::exchange(stamped_, disk.submitted());
    for (std::size_t later = 0; later < batches; ++later) {
      WriteBatch& batch = disk.newest(later);
      if (!key.empty() && std::ranges::count(batch.changes(), key, &WriteBatch::Change::key) == 0)
        continue;
      batch.put(ColumnFamily::state, kStampKey, number_key(truths_.size()));
      return truths_.push_back(truth);
    }
  }

  MemoryStore store;

 private:
  static constexpr const char* kStampKey = "truth";

  std::vector<Truth> truths_;
  std::uint64_t stamped_ = 0;
};

// Whether two processes hold the same sums, but for the order of adding.
bool same_sums(const ModelSet& first, const ModelSet& second);

}  // namespace fedbandit::simulation
