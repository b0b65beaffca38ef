#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "learner/experts/learned/encoder.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit::learned {

// Lays a context out as a short vector, in an order that the section's basis records. Numbers get a
// slot each while there is room, and the rest are folded into a few. Categories never touch the
// basis, so nodes that meet them in different orders still agree.
class Slots {
 public:
  static constexpr std::size_t kCategorySlots = 32;
  static constexpr std::size_t kFoldedSlots = 64;
  static constexpr std::size_t kMost = kWidestPlainArray + kCategorySlots + kFoldedSlots;

  explicit Slots(LocalSection& section);

  // Catches up with the basis.
  void refresh();
  // Adds slots for what is new in the row, up to `room` in all, and counts its categories.
  void observe(const Row& row, double weight, std::size_t room);
  // Writes size() values.
  void fill(const Row& row, std::span<float> out);

  [[nodiscard]] std::size_t size() const { return size_; }
  // For each slot, size() once the slots that came with it had been added.
  [[nodiscard]] std::span<const std::size_t> batch_ends() const { return batch_ends_; }

 private:
  struct Place {
    std::uint32_t value;
    std::uint32_t slot;
    float sign;
  };

  void place(const Row& row);
  void add_numbers(const Row& row, std::size_t room);
  void extend(std::vector<double> entries);
  [[nodiscard]] bool is_common(std::uint64_t category) const;

  LocalSection& section_;
  Sum& census_;
  std::size_t entries_read_ = 0;
  std::size_t size_ = 0;
  std::vector<std::size_t> batch_ends_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> own_slots_;
  std::optional<std::size_t> first_category_;
  std::optional<std::size_t> first_folded_;

  // For the layout last seen.
  std::optional<std::uint64_t> placed_;
  std::vector<Place> places_;
  std::vector<std::uint32_t> homeless_;  // The numbers with no slot of their own.
};

}  // namespace fedbandit::learned
