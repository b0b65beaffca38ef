#include "learner/experts/learned/slots.h"

#include <algorithm>
#include <cmath>

namespace fedbandit::learned {
namespace {

// An entry of the basis is a number's key, or one of these.
constexpr double kEndOfBatch = -1;
constexpr double kCategories = -2;
constexpr double kFolded = -3;

constexpr std::size_t kCounters = 4096;  // After them comes the number of rows.

}  // namespace

Slots::Slots(LocalSection& section)
    : section_(section), census_(section.sum("census", kCounters + 1)) {}

void Slots::refresh() {
  const std::span<const double> basis = section_.basis();
  for (; entries_read_ < basis.size(); ++entries_read_) {
    const double entry = basis[entries_read_];
    if (entry == kCategories && !first_category_) {
      first_category_ = std::exchange(size_, size_ + kCategorySlots);
    } else if (entry == kFolded && !first_folded_) {
      first_folded_ = std::exchange(size_, size_ + kFoldedSlots);
    } else if (entry >= 0 && entry < kBulk && own_slots_.size() < kWidestPlainArray) {
      if (own_slots_.try_emplace(static_cast<std::uint64_t>(entry), size_).second) ++size_;
    }
    if (entry == kEndOfBatch || entries_read_ + 1 == basis.size()) batch_ends_.resize(size_, size_);
    placed_.reset();
  }
}

void Slots::observe(const Row& row, double weight, std::size_t room) {
  place(row);
  if (!homeless_.empty()) add_numbers(row, room);
  if (row.categories().empty()) return;
  if (!first_category_ && size_ + kCategorySlots <= room) extend({kCategories});
  const std::span<double> census = census_.add();
  census[kCounters] += weight;
  for (const std::uint64_t category : row.categories()) census[category % kCounters] += weight;
}

void Slots::fill(const Row& row, std::span<float> out) {
  place(row);
  std::fill_n(out.begin(), size_, 0);
  for (const Place& place : places_) out[place.slot] += place.sign * row.values[place.value];
  if (!first_category_) return;

  // With a signed entry in each of several parts, a few dozen categories stay distinguishable.
  constexpr std::size_t kParts = 4;
  constexpr std::size_t kPart = kCategorySlots / kParts;
  const std::span<float> slots = out.subspan(*first_category_, kCategorySlots);
  for (const std::uint64_t category : row.categories()) {
    if (!is_common(category)) continue;
    std::uint64_t bits = category / kCounters;
    for (std::size_t part = 0; part < kParts; ++part, bits /= 2 * kPart) {
      slots[part * kPart + bits % kPart] += bits / kPart % 2 == 0 ? 1 : -1;
    }
  }
}

void Slots::place(const Row& row) {
  if (placed_ == row.layout) return;
  placed_ = row.layout;
  places_.clear();
  homeless_.clear();
  for (std::uint32_t i = 0; i < row.numbers; ++i) {
    if (const auto own = own_slots_.find(row.keys[i]); own != own_slots_.end()) {
      places_.push_back({i, own->second, 1});
    } else {
      homeless_.push_back(i);
    }
  }
  if (!first_folded_) return;
  const float crowding = std::max(1.0F, static_cast<float>(homeless_.size()) / kFoldedSlots);
  for (const std::uint32_t i : homeless_) {
    const auto slot = static_cast<std::uint32_t>(*first_folded_ + row.keys[i] % kFoldedSlots);
    places_.push_back({i, slot, sign_of(row.keys[i]) / std::sqrt(crowding)});
  }
}

void Slots::add_numbers(const Row& row, std::size_t room) {
  std::vector<double> entries;
  for (const std::uint32_t i : homeless_) {
    if (row.keys[i] < kBulk) entries.push_back(static_cast<double>(row.keys[i]));
  }
  // So many are an embedding in all but name, and slots for a few would only cost time.
  if (entries.size() > 2 * kWidestPlainArray) entries.clear();
  std::ranges::sort(entries);

  const std::size_t taken = size_ + (first_category_ ? 0 : kCategorySlots);
  std::size_t left = room - std::min(room, taken);
  const std::size_t wanted = std::min(entries.size(), kWidestPlainArray - own_slots_.size());
  const bool folds =
      !first_folded_ && left >= kFoldedSlots && std::min(wanted, left) < homeless_.size();
  if (folds) left -= kFoldedSlots;
  entries.resize(std::min(wanted, left));
  if (folds) entries.push_back(kFolded);
  if (!entries.empty()) extend(std::move(entries));
}

void Slots::extend(std::vector<double> entries) {
  entries.push_back(kEndOfBatch);
  section_.extend_basis(entries);
  refresh();
}

// Rare values, such as user ids, would only drown the others.
bool Slots::is_common(std::uint64_t category) const {
  constexpr double kLeastShare = 0.005;
  return census_.cluster(category % kCounters) > 1.5 + kLeastShare * census_.cluster(kCounters);
}

}  // namespace fedbandit::learned
