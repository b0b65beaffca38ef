#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "learner/statistics/local_statistics.h"

namespace fedbandit::learned {

// Which examples a fit rests on: the cluster's, the cluster's since the world last changed, or this
// node's since then.
enum View : std::uint8_t { kAll, kRecent, kSite };
constexpr std::size_t kViews = 3;

// A view, and what its rewards are like as a whole.
struct Outlook {
  View view = kAll;
  std::uint64_t era = 0;  // Changes when the view starts afresh.
  double count = 0;
  double reward = 0;
  double mean = 0;      // Strictly between 0 and 1.
  double log_odds = 0;  // Of the mean.
  // The rewards' variance over that of a coin with their mean: 1 for clicks, less for amounts.
  double dispersion = 1;
};

// Whose examples so far to drop from the recent and site views.
enum class Whose : std::uint8_t { everyones, other_nodes };

// A Sum that can be read in each view. It stays valid as long as the section's references do.
class Block {
 public:
  Block(LocalSection& section, std::string_view name, std::size_t size);

  std::span<double> add() { return sum_->add(); }

  [[nodiscard]] double at(View view, std::size_t i) const {
    if (view == kAll) return sum_->cluster(i);
    const std::span<const double> gone = forgotten(view);
    return (view == kSite ? sum_->site(i) : sum_->cluster(i)) - (gone.empty() ? 0 : gone[i]);
  }
  // The same for the first out.size() numbers.
  void read(View view, std::span<double> out) const;

  void forget(Whose whose);

 private:
  [[nodiscard]] std::span<const double> forgotten(View view) const {
    const std::span<const double> both = forgotten_->read<double>();
    return view == kSite ? both.last(both.size() / 2) : both.first(both.size() / 2);
  }

  Sum* sum_;
  LocalCache* forgotten_;
};

// Block::forget() for every block.
void forget(LocalSection& section, Whose whose);

// The decimal number that a block's name starts with, or 0.
std::uint64_t number_in(std::string_view name);

// A value in a LocalCache, which is all zeros until it is first edited.
template <class T>
class Kept {
 public:
  Kept(LocalSection& section, std::string_view name) : note_(&section.cache(name)) {}

  [[nodiscard]] const T& get() const {
    return note_->read<T>().empty() ? kZero : note_->read<T>()[0];
  }
  T& edit() { return note_->edit<T>(1)[0]; }

 private:
  static inline const T kZero{};

  LocalCache* note_;
};

}  // namespace fedbandit::learned
