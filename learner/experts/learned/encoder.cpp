#include "learner/experts/learned/encoder.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "learner/experts/learned/kernels.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {
namespace {

constexpr std::size_t kMostScaledValues = 8192;
constexpr std::size_t kMostLaidOutValues = 1 << 16;

std::uint64_t key_of(std::string_view name, std::size_t width) {
  return hash(name) % (kBulk / 2) + (width > kWidestPlainArray ? kBulk : 0);
}

void add_category(Row& row, std::uint64_t key) {
  row.keys.push_back(key);
  row.values.push_back(1);
}

}  // namespace

void Encoder::observe(const Features& features, std::uint64_t random_bits) {
  const Layout& layout = layout_of(features);
  if (layout.settled) return;
  std::span<const double> rest = features.numbers;
  for (const Column& column : layout.columns) {
    Field* const field = column.field != nullptr ? column.field : add_field(column);
    if (field != nullptr && field->observe(rest.first(column.width), random_bits)) ++version_;
    rest = rest.subspan(column.width);
  }
}

void Encoder::encode(const Features& features, Row& row) {
  constexpr double kLargest = 1e6;  // Far beyond what compress() tells apart, and safe in a float.
  const Layout& layout = layout_of(features);
  const std::size_t numbers = features.numbers.size();
  row.layout = layout_key_;
  row.numbers = numbers;
  row.keys = layout.keys;
  row.values.resize(round_up(numbers, kLanes));
  float missing = 0;
#pragma omp simd reduction(+ : missing)
  for (std::size_t i = 0; i < numbers; ++i) {
    double u = (features.numbers[i] - layout.centres[i]) * layout.gains[i];
    u = u > kLargest ? kLargest : u;
    u = u < -kLargest ? -kLargest : u;
    row.values[i] = static_cast<float>(u);
    missing += row.values[i];
  }
  compress(layout.shapes, row.values);
  row.values.resize(numbers);

  for (std::size_t i = 0; std::isnan(missing) && i < numbers; ++i) {
    if (std::isnan(features.numbers[i])) add_category(row, random_at(layout.keys[i], 1));
  }
  features.for_each_category([&](std::string_view name, std::string_view value) {
    const std::uint64_t named = hash(name);
    add_category(row, named ^ (hash(value, named) >> (64 - kValueBits)));
  });
}

Encoder::Layout& Encoder::layout_of(const Features& features) {
  follow_merges();
  const std::string_view widths(reinterpret_cast<const char*>(features.widths.data()),
                                features.widths.size() * sizeof(std::uint32_t));
  layout_key_ = random_at(hash(features.number_names), hash(widths));
  auto found = layouts_.find(layout_key_);
  if (found == layouts_.end()) {
    if (laid_out_values_ > kMostLaidOutValues) {
      layouts_.clear();
      laid_out_values_ = 0;
    }
    laid_out_values_ += features.numbers.size() + features.widths.size() + kLanes;
    found = layouts_.try_emplace(layout_key_).first;
    Layout& layout = found->second;
    features.for_each_number([&](std::string_view name, std::span<const double> values) {
      const std::uint64_t key = key_of(name, values.size());
      layout.columns.push_back({key, values.size(), nullptr});
      for (std::size_t i = 0; i < values.size(); ++i) layout.keys.push_back(key + i);
    });
  }
  if (found->second.version != version_) read_scales(found->second);
  return found->second;
}

void Encoder::read_scales(Layout& layout) {
  layout.version = version_;
  layout.settled = true;
  layout.centres.resize(layout.keys.size());
  layout.gains.resize(layout.keys.size());
  layout.shapes.resize(4 * round_up(layout.keys.size(), kLanes));
  std::size_t at = 0;
  for (Column& column : layout.columns) {
    if (column.field == nullptr) {
      const auto found = fields_.find({column.key, column.width});
      if (found != fields_.end()) column.field = &found->second;
    }
    layout.settled = layout.settled && column.field != nullptr && column.field->settled();
    for (std::size_t i = 0; i < column.width; ++i, ++at) {
      const Scale scale = column.field != nullptr ? column.field->scales()[i] : Scale{};
      layout.centres[at] = scale.centre;
      layout.gains[at] = scale.gain;
      float* const shape = &layout.shapes[at / kLanes * 4 * kLanes + at % kLanes];
      shape[0] = scale.shift;
      shape[kLanes] = scale.line;
      shape[2 * kLanes] = scale.root;
      shape[3 * kLanes] = scale.offset;
    }
  }
}

void Encoder::follow_merges() {
  if (merges_ == section_.merges()) return;
  merges_ = section_.merges();
  ++version_;
  for (const auto& [id, sum] : section_.sums()) {
    const std::size_t width = id.size / Field::kSumsPerValue;
    if (id.size != Field::sums_for(width)) continue;
    const auto [field, added] =
        fields_.try_emplace({number_in(id.name), width}, section_.sum(id.name, id.size));
    if (added) scaled_values_ += width;
    field->second.refresh();
  }
}

Field* Encoder::add_field(const Column& column) {
  if (column.width == 0 || scaled_values_ + column.width > kMostScaledValues) return nullptr;
  Sum& sums = section_.sum(std::to_string(column.key), Field::sums_for(column.width));
  sums.add();  // So that it is saved, and counts towards the limit after a restart too.
  const auto [field, added] = fields_.try_emplace({column.key, column.width}, sums);
  if (added) scaled_values_ += column.width;
  ++version_;
  return &field->second;
}

}  // namespace fedbandit::learned
