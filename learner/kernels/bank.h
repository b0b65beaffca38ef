#pragma once

#include <hwy/aligned_allocator.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace fedbandit {

// Linear policies, each of which scores an action by a dot product with the context.
struct BankWeights {
  static constexpr std::size_t kMostFeatures = 1'000'000;

  std::size_t members = 0;
  std::size_t actions = 0;
  std::size_t features = 0;
  std::vector<float> values;  // Finite, in the order [member][action][feature].

  [[nodiscard]] const float* row(std::size_t member, std::size_t action) const {
    return values.data() + (member * actions + action) * features;
  }
  // The largest magnitude of each feature's weights. Moving it from the weights
  // to the context keeps precision when features have very different units.
  [[nodiscard]] std::vector<double> feature_scales() const;
};

inline constexpr std::int32_t kNotOffered = -1;

// One context to put to every member.
template <class Result>
struct BankJob {
  std::span<const double> context;  // Finite, or NaN for a missing value, which counts as 0.
  // For each of the bank's actions, the caller's number for it (below 65,536) or kNotOffered. At
  // least one is on offer.
  std::span<const std::int32_t> labels;
  Result* results;
};

// Writes the context divided by a power of two, which it returns, so that no dot product overflows.
double shrink_context(std::span<const double> context, std::span<double> shrunk);

// Each member's best action. It compares 16-bit scores, which take half the memory traffic and half
// the multiplications of floats, and settles in double precision whatever their rounding leaves
// in doubt. So the picks are those of double precision, with ties going to the first action.
class ArgmaxBank {
 public:
  using Job = BankJob<std::uint16_t>;  // results[member] is the label of the member's pick.

  explicit ArgmaxBank(BankWeights weights);
  void run(std::span<const Job> jobs);

  // The kernel's view. A word is a pair of 16-bit features. Scores are relative to action 0, whose
  // weights therefore need no row.
  struct Layout {
    static constexpr std::size_t kFirstScored = 1;

    std::size_t members = 0;
    std::size_t actions = 0;
    std::size_t words = 0;
    BankWeights exact;
    hwy::AlignedFreeUniquePtr<std::int32_t[]> tiles;  // [tile][action - 1][word][lane]
    hwy::AlignedFreeUniquePtr<std::int32_t[]>
        doubts;  // [member]: what rounding a context can cost.
  };
  // A score is masked by `keep` and marked with `tag`, so that the maximum carries its own label
  // and an action that is not on offer is the lowest integer.
  struct Stamp {
    std::int32_t keep;
    std::int32_t tag;
  };
  struct Batch {
    std::span<const Job> jobs;
    std::vector<double> exact;              // [job][feature]
    std::vector<std::int32_t> contexts;     // [job][word]
    std::vector<std::int32_t> doubts;       // [job]: what rounding the weights can cost.
    std::vector<std::int32_t> label_masks;  // [job]
    std::vector<Stamp> stamps;              // [job][action]
  };

 private:
  void pack(std::size_t member);
  void prepare(std::size_t job);

  std::size_t tile_width_;
  std::vector<double> scales_;
  Layout layout_;
  Batch batch_;
  std::vector<double> unrounded_;
  bool backwards_ = false;
};

// Each member's softmax over the actions on offer.
class SoftmaxBank {
 public:
  using Job = BankJob<float>;  // results[k * members + member] is the share of the k-th on offer.

  SoftmaxBank(const BankWeights& weights, double temperature);
  void run(std::span<const Job> jobs);

  // The kernel's view. Weights and contexts are scaled to about 1; `gains` restores the scale of a
  // gap.
  struct Layout {
    static constexpr std::size_t kFirstScored = 0;

    std::size_t members = 0;
    std::size_t actions = 0;
    std::size_t words = 0;                     // One for each feature.
    hwy::AlignedFreeUniquePtr<float[]> tiles;  // [tile][action][feature][lane]
  };
  struct Batch {
    std::span<const Job> jobs;
    std::vector<float> contexts;  // [job][feature]
    std::vector<float> gains;     // [job]
  };

 private:
  void prepare(std::size_t job);

  std::size_t tile_width_;
  double temperature_;
  std::vector<double> scales_;
  Layout layout_;
  Batch batch_;
  std::vector<double> shrunk_;
};

}  // namespace fedbandit
