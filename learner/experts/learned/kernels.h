#pragma once

#include <boost/align/aligned_allocator.hpp>
#include <cstddef>
#include <span>
#include <vector>

namespace fedbandit::learned {

// Arrays that a kernel runs along are padded to a multiple of kLanes.
constexpr std::size_t kLanes = 8;
constexpr std::size_t kWaves = 96;
constexpr float kFarthest = 8;  // No compressed value is larger.

// A load that straddles two cache lines costs twice as much.
using AlignedFloats =
    std::vector<float, boost::alignment::aligned_allocator<float, kLanes * sizeof(float)>>;

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

// Maps each u to line u + root sqrt(u + shift) + offset, where the root keeps its sign, and then
// pulls large results in softly. NaN becomes 0. For each kLanes values, `shapes` holds as many
// shifts, lines, roots and offsets.
void compress(std::span<const float> shapes, std::span<float> values);

// out[k] is close to sin(2 pi (phases[k] + the sum of inputs[i] frequencies[i * kWaves + k])).
void make_waves(std::span<const float> inputs, const float* frequencies, const float* phases,
                float* out);

// out[i] is the dot product of rows[i] and x, whose size is a multiple of 2 kLanes.
void dot_each(std::span<const float* const> rows, std::span<const float> x, float* out);

// The rows of a triangle come in bands of kLanes. The incomplete band is the first, and shortest.
constexpr std::size_t first_band(std::size_t rows) { return (rows + kLanes - 1) % kLanes + 1; }

// out[i] is the squared length of W x + b for the lower triangular W of maps[i], which lists, for
// each band of rows, their part of b and then their columns up to the last that is not all zeros.
void distance_each(std::span<const float* const> maps, std::span<const float> x, float* out);

// Adds weight rows[i] columns[j] to sums[i * columns.size() + j].
void add_outer(double weight, std::span<const double> rows, std::span<const double> columns,
               double* sums);

}  // namespace fedbandit::learned
