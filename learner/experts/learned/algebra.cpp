#include "learner/experts/learned/algebra.h"

#include <Eigen/Cholesky>
#include <algorithm>

#include "learner/experts/learned/kernels.h"

namespace fedbandit::learned {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXf;
// Eigen goes by columns, so a row-major lower triangle is its upper one.
using Cholesky = Eigen::LLT<Eigen::Ref<Matrix>, Eigen::Upper>;

template <class Derived>
bool is_tame(const Eigen::MatrixBase<Derived>& values) {
  constexpr float kLargest = 1e4;
  return (values.array().abs() < kLargest).all();
}

// Calls use(factorisation), with an ever stronger diagonal, until it returns true.
template <class Use>
bool factorise(std::span<const double> matrix, Index size, Use&& use) {
  const Eigen::Map<const Eigen::MatrixXd> source(matrix.data(), size, size);
  Matrix work(size, size);
  // The first covers the rounding of floats.
  for (const float boost : {1e-5F, 1e-2F, 1.0F, 100.0F}) {
    for (Index i = 0; i < size; ++i) {
      work.col(i).head(i + 1) = source.col(i).head(i + 1).cast<float>();
      work.col(i).tail(size - i - 1).setZero();
    }
    work.diagonal() = work.diagonal().cwiseAbs() * (1 + boost);
    const Cholesky cholesky(work);
    if (cholesky.info() == Eigen::Success && work.diagonal().allFinite() && use(cholesky)) {
      return true;
    }
  }
  return false;
}

}  // namespace

void solve(std::span<const double> matrix, std::span<const double> right, std::span<float> x) {
  const auto size = static_cast<Index>(right.size());
  Eigen::Map<Eigen::VectorXf> solution(x.data(), size);
  const bool solved = factorise(matrix, size, [&](const Cholesky& cholesky) {
    solution = Eigen::Map<const Eigen::VectorXd>(right.data(), size).cast<float>();
    cholesky.solveInPlace(solution);
    return is_tame(solution);
  });
  if (!solved) solution.setZero();
}

double whiten(std::span<const double> covariance, std::span<const double> mean,
              std::span<float> map) {
  const auto size = static_cast<Index>(mean.size());
  const auto lanes = static_cast<Index>(kLanes);
  Matrix inverse(size, size);
  const bool solved = factorise(covariance, size, [&](const Cholesky& cholesky) {
    inverse.setIdentity();
    cholesky.matrixL().solveInPlace(inverse);
    return is_tame(inverse);
  });
  if (!solved) inverse.setIdentity();

  const Eigen::VectorXf centre =
      inverse * Eigen::Map<const Eigen::VectorXd>(mean.data(), size).cast<float>();
  float* next = map.data();
  for (auto end = static_cast<Index>(first_band(mean.size())); end <= size; end += lanes) {
    const Index rows = std::min(end, lanes);
    Eigen::Map<Matrix> part(next, lanes, 1 + end);
    part.setZero();
    part.topLeftCorner(rows, 1) = -centre.segment(end - rows, rows);
    part.topRightCorner(rows, end) = inverse.block(end - rows, 0, rows, end);
    next += part.size();
  }
  return -2 * inverse.diagonal().array().log().sum();
}

std::size_t map_size(std::size_t dimensions) {
  std::size_t size = 0;
  for (std::size_t end = first_band(dimensions); end <= dimensions; end += kLanes) {
    size += (1 + end) * kLanes;
  }
  return size;
}

}  // namespace fedbandit::learned
