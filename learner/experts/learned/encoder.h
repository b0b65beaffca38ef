#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "common/base/hash.h"
#include "learner/experts/learned/scale.h"
#include "learner/request/features.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit::learned {

constexpr std::size_t kWidestPlainArray = 192;
// Set in the keys of a wider array, such as an embedding. Other keys are less than this.
constexpr std::uint64_t kBulk = std::uint64_t{1} << 52;

constexpr unsigned kValueBits = 48;  // The rest of a category's key comes from its name.

// Features as keyed values of about unit size: first the numbers, which are 0 where missing, and
// then a 1 for each category and each missing number. An array's keys are consecutive.
struct Row {
  std::vector<std::uint64_t> keys;
  std::vector<float> values;
  std::size_t numbers = 0;
  std::uint64_t layout = 0;  // Equal for rows whose numbers have the same keys.

  // A few bits that are the same for all the values of one category's name.
  [[nodiscard]] std::uint64_t name_bits(std::size_t i) const {
    return i < numbers ? keys[i] : keys[i] >> kValueBits;
  }
  [[nodiscard]] std::span<const std::uint64_t> categories() const {
    return std::span(keys).subspan(numbers);
  }
};

// 1 or -1. Signed values that share a place cancel out on average.
inline float sign_of(std::uint64_t key) { return random_at(key, 0) % 2 == 0 ? 1.0F : -1.0F; }

// Makes rows of raw features, and learns their scales.
class Encoder {
 public:
  explicit Encoder(LocalSection& section) : section_(section) {}

  void observe(const Features& features, std::uint64_t random_bits);
  void encode(const Features& features, Row& row);

 private:
  struct Column {
    std::uint64_t key;
    std::size_t width;
    Field* field;  // Null until a value is observed, or if there is no room for more.
  };
  // All that follows from the names and widths of a request's numbers.
  struct Layout {
    std::vector<Column> columns;
    std::vector<std::uint64_t> keys;
    std::vector<double> centres;
    std::vector<double> gains;
    std::vector<float> shapes;
    bool settled = false;
    std::uint64_t version = 0;
  };

  Layout& layout_of(const Features& features);
  void read_scales(Layout& layout);
  void follow_merges();
  Field* add_field(const Column& column);

  LocalSection& section_;
  std::map<std::pair<std::uint64_t, std::size_t>, Field> fields_;
  std::size_t scaled_values_ = 0;
  boost::unordered_flat_map<std::uint64_t, Layout> layouts_;
  std::size_t laid_out_values_ = 0;
  std::uint64_t layout_key_ = 0;  // Of the layout last asked for.
  std::uint64_t merges_ = -1;
  std::uint64_t version_ = 1;  // Of the scales.
};

}  // namespace fedbandit::learned
