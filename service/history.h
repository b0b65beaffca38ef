#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"
#include "learner/statistics/statistics.h"
#include "storage/store.h"

namespace fedbandit {

// A model at one moment. Its figures are totals, so any sample can be dropped without falsifying
// the others.
struct Sample {
  WallTime time;
  // Rises whenever learning went back, as in a restore. Totals of different eras are unrelated.
  std::uint64_t era = 0;
  std::uint64_t decisions = 0;
  std::string figures;  // A JSON object.
};

// Each model's past in a bounded number of samples, which lie further apart the older they are.
// No I/O: changes go into a batch.
class History {
 public:
  static constexpr std::size_t kMostSamples = 240;

  struct Reading {
    WallTime time;
    WallTime last_look;  // Until then, the model was as in its latest sample.
    bool started_over = false;
    std::uint64_t decisions = 0;
    std::string figures;
  };

  explicit History(const Store& store);

  // Does nothing if the model is as it was.
  void record(const std::string& model, Reading reading, WriteBatch& batch);
  void forget(const std::string& model, WriteBatch& batch);

  // Oldest first.
  [[nodiscard]] std::span<const Sample> samples(std::string_view model) const;
  [[nodiscard]] std::vector<std::string> models() const;

 private:
  void append(const std::string& model, Sample sample, WriteBatch& batch);

  ByName<std::vector<Sample>> samples_;
};

}  // namespace fedbandit
