#pragma once

#include <span>

namespace fedbandit::learned {

// Both take the lower triangle of a row-major matrix that should be positive definite. Sampling and
// cancellations can spoil that, so they strengthen its diagonal as needed. Results are bounded.

// Solves matrix x = right.
void solve(std::span<const double> matrix, std::span<const double> right, std::span<float> x);

// Writes, as distance_each() reads it, the map that turns a Gaussian into the standard one. Returns
// the logarithm of the covariance's determinant.
double whiten(std::span<const double> covariance, std::span<const double> mean,
              std::span<float> map);
std::size_t map_size(std::size_t dimensions);

}  // namespace fedbandit::learned
