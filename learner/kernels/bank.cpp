#include "learner/kernels/bank.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <new>

#include "learner/kernels/bank_kernels.h"
#include "learner/kernels/denormals.h"
#include "learner/kernels/threads.h"

namespace fedbandit {
namespace {

// Rough speeds, only for judging whether a job repays a second thread.
constexpr double kIntegerProductsPerNanosecond = 80;
constexpr double kFloatProductsPerNanosecond = 25;

std::size_t tiles_for(std::size_t members, std::size_t width) {
  return (members + width - 1) / width;
}

// Where a batch is large enough, threads divide its jobs rather than the tiles. Each job's results
// then stay with one core, which will also blend them.
template <class Work>
void for_each_patch(std::size_t tiles, std::size_t jobs, double nanoseconds_each, Work work) {
  constexpr std::size_t kFewestJobs = 16;
  const std::size_t slabs = std::clamp<std::size_t>(jobs / kFewestJobs, 1, thread_count());
  parallel_for(slabs * tiles,
               nanoseconds_each * static_cast<double>(jobs) / static_cast<double>(slabs),
               [&](std::size_t first, std::size_t last) {
                 for (std::size_t i = first; i < last; ++i) {
                   const std::size_t slab = i / tiles;
                   work(Patch{i % tiles, jobs * slab / slabs, jobs * (slab + 1) / slabs});
                 }
               });
}

template <class Word>
hwy::AlignedFreeUniquePtr<Word[]> zeroed(std::size_t count) {
  auto words = hwy::AllocateAligned<Word>(std::max<std::size_t>(count, 1));
  if (!words) throw std::bad_alloc();
  std::fill_n(words.get(), count, Word{0});
  return words;
}

// The largest factor under which these values fit 16 bits and the dot product of two such rows,
// with room for rounding and doubt, fits 32.
double rounding_factor(std::span<const double> row) {
  constexpr double kLongest = 44'000;
  double peak = 1e-100;
  double squares = 1e-200;
  for (const double value : row) {
    peak = std::max(peak, std::abs(value));
    squares += value * value;
  }
  return std::min(std::numeric_limits<std::int16_t>::max() / peak, kLongest / std::sqrt(squares));
}

// Rounds a row of even length into words that lie `stride` apart. Returns its doubt: rounding the
// other side of two dot products moves their difference by no more than the row's absolute sum.
std::int32_t round_row(std::span<const double> row, double factor, std::int32_t* words,
                       std::size_t stride) {
  long doubt = 0;
  for (std::size_t i = 0; i < row.size(); i += 2) {
    const long low = std::lrint(row[i] * factor);
    const long high = std::lrint(row[i + 1] * factor);
    words[i / 2 * stride] = static_cast<std::int32_t>(high * 0x10000 + (low & 0xffff));
    doubt += std::abs(low) + std::abs(high) + 2;
  }
  return static_cast<std::int32_t>(doubt);
}

}  // namespace

std::vector<double> BankWeights::feature_scales() const {
  std::vector<double> scales(features);
  for (std::size_t start = 0; start < values.size(); start += features) {
    for (std::size_t f = 0; f < features; ++f) {
      scales[f] = std::max<double>(scales[f], std::abs(values[start + f]));
    }
  }
  return scales;
}

double shrink_context(std::span<const double> context, std::span<double> shrunk) {
  double peak = std::numeric_limits<double>::min();
  for (const double value : context) peak = std::max(peak, std::abs(value));  // Passes over NaN.
  const double unit = std::ldexp(1.0, std::ilogb(peak));
  const double inverse = 1 / unit;
  std::ranges::transform(context, shrunk.begin(),
                         [=](double value) { return std::isnan(value) ? 0 : value * inverse; });
  return unit;
}

ArgmaxBank::ArgmaxBank(BankWeights weights)
    : tile_width_(tile_width()), scales_(weights.feature_scales()) {
  const std::size_t lanes = tiles_for(weights.members, tile_width_) * tile_width_;
  layout_ = {weights.members, weights.actions, (weights.features + 1) / 2};
  layout_.tiles = zeroed<std::int32_t>(lanes * (weights.actions - 1) * layout_.words);
  layout_.doubts = zeroed<std::int32_t>(lanes);
  unrounded_.resize(weights.actions * layout_.words * 2);
  layout_.exact = std::move(weights);
  for (std::size_t member = 0; member < layout_.members; ++member) pack(member);
}

void ArgmaxBank::pack(std::size_t member) {
  const BankWeights& weights = layout_.exact;
  const std::size_t rows = weights.actions - 1;
  const std::size_t length = layout_.words * 2;
  const auto row_at = [&](std::size_t row) { return std::span(&unrounded_[row * length], length); };
  double factor = std::numeric_limits<double>::max();
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t f = 0; f < weights.features; ++f) {
      const double gap = double{weights.row(member, row + 1)[f]} - weights.row(member, 0)[f];
      row_at(row)[f] = gap == 0 ? 0 : gap / scales_[f];
    }
    factor = std::min(factor, rounding_factor(row_at(row)));
  }
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t start = (member / tile_width_ * rows + row) * layout_.words * tile_width_;
    std::int32_t* words = &layout_.tiles[start + member % tile_width_];
    const std::int32_t doubt = round_row(row_at(row), factor, words, tile_width_);
    layout_.doubts[member] = std::max(layout_.doubts[member], doubt);
  }
}

void ArgmaxBank::prepare(std::size_t job) {
  const auto& [context, labels, results] = batch_.jobs[job];
  const std::span exact(&batch_.exact[job * context.size()], context.size());
  shrink_context(context, exact);
  const std::span row(unrounded_.data(), layout_.words * 2);
  std::ranges::transform(exact, scales_, row.begin(), std::multiplies());

  const auto highest_label = static_cast<std::uint32_t>(std::ranges::max(labels));
  const auto mask = static_cast<std::int32_t>(std::bit_ceil(highest_label + 1) - 1);
  std::int32_t* words = &batch_.contexts[job * layout_.words];
  batch_.doubts[job] = round_row(row, rounding_factor(row), words, 1) + mask;
  batch_.label_masks[job] = mask;
  for (const std::int32_t label : labels) {
    batch_.stamps.push_back(label == kNotOffered
                                ? Stamp{0, std::numeric_limits<std::int32_t>::min()}
                                : Stamp{~mask, label});
  }
}

void ArgmaxBank::run(std::span<const Job> jobs) {
  const BankWeights& weights = layout_.exact;
  batch_.jobs = jobs;
  batch_.exact.resize(jobs.size() * weights.features);
  batch_.contexts.resize(jobs.size() * layout_.words);
  batch_.doubts.resize(jobs.size());
  batch_.label_masks.resize(jobs.size());
  batch_.stamps.clear();
  for (std::size_t job = 0; job < jobs.size(); ++job) prepare(job);

  // Each sweep starts where the last one ended, among the weights that are still in the cache.
  backwards_ = !backwards_;
  const std::size_t tiles = tiles_for(weights.members, tile_width_);
  const auto products = static_cast<double>(tile_width_ * weights.actions * weights.features);
  for_each_patch(tiles, jobs.size(), products / kIntegerProductsPerNanosecond, [&](Patch patch) {
    if (backwards_) patch.tile = tiles - 1 - patch.tile;
    pick_in_tile(layout_, batch_, patch);
  });
}

SoftmaxBank::SoftmaxBank(const BankWeights& weights, double temperature)
    : tile_width_(tile_width()),
      temperature_(temperature),
      scales_(weights.feature_scales()),
      layout_{weights.members, weights.actions, weights.features},
      shrunk_(weights.features) {
  const std::size_t tile_size = weights.actions * weights.features * tile_width_;
  layout_.tiles = zeroed<float>(tiles_for(weights.members, tile_width_) * tile_size);
  for (std::size_t member = 0; member < weights.members; ++member) {
    float* word = &layout_.tiles[member / tile_width_ * tile_size + member % tile_width_];
    for (std::size_t action = 0; action < weights.actions; ++action) {
      for (std::size_t f = 0; f < weights.features; ++f, word += tile_width_) {
        const float weight = weights.row(member, action)[f];
        if (weight != 0) *word = static_cast<float>(weight / scales_[f]);
      }
    }
  }
}

void SoftmaxBank::prepare(std::size_t job) {
  constexpr double kLargestGain = 1e30;  // Times any gap between scores, it is a finite float.
  const double outer_unit = shrink_context(batch_.jobs[job].context, shrunk_);
  std::ranges::transform(shrunk_, scales_, shrunk_.begin(), std::multiplies());
  const double inner_unit = shrink_context(shrunk_, shrunk_);
  for (const double value : shrunk_) batch_.contexts.push_back(static_cast<float>(value));
  const double gain = outer_unit * inner_unit / temperature_;
  batch_.gains.push_back(static_cast<float>(std::min(gain, kLargestGain)));
}

void SoftmaxBank::run(std::span<const Job> jobs) {
  batch_.jobs = jobs;
  batch_.contexts.clear();
  batch_.gains.clear();
  for (std::size_t job = 0; job < jobs.size(); ++job) prepare(job);

  const auto products = static_cast<double>(tile_width_ * layout_.actions * layout_.words);
  for_each_patch(tiles_for(layout_.members, tile_width_), jobs.size(),
                 products / kFloatProductsPerNanosecond, [&](Patch patch) {
                   [[maybe_unused]] const FlushDenormals flush;
                   share_in_tile(layout_, batch_, patch);
                 });
}

}  // namespace fedbandit
