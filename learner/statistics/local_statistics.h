#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "learner/statistics/statistics.h"

namespace fedbandit {

// One block as a node sees it. An empty layer stands for zeros.
class Sum {
 public:
  struct Layers {
    std::vector<double> cluster;  // Everyone's learning, as far as it is known, without `fresh`.
    std::vector<double> site;     // This node's part of `cluster`.
    std::vector<double> fresh;    // Learnt here and not yet sealed for a merge.
  };

  explicit Sum(std::size_t size) : size_(size) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  // The numbers to add to. Fetch them again for each change.
  std::span<double> add() {
    if (!unsaved_ || layers_.fresh.empty()) [[unlikely]] {
      layers_.fresh.resize(size_);
      unsaved_ = true;
    }
    return layers_.fresh;
  }

  [[nodiscard]] double cluster(std::size_t i) const { return with_fresh(layers_.cluster, i); }
  [[nodiscard]] double site(std::size_t i) const { return with_fresh(layers_.site, i); }
  // The same for the first out.size() numbers.
  void read_cluster(std::span<double> out) const { read(layers_.cluster, out); }
  void read_site(std::span<double> out) const { read(layers_.site, out); }

  [[nodiscard]] const Layers& layers() const { return layers_; }
  // The section's merges() when a merge last changed it.
  [[nodiscard]] std::uint64_t merged_at() const { return merged_at_; }

 private:
  friend class LocalSection;

  [[nodiscard]] double with_fresh(const std::vector<double>& layer, std::size_t i) const {
    return (layer.empty() ? 0 : layer[i]) + (layers_.fresh.empty() ? 0 : layers_.fresh[i]);
  }
  void read(const std::vector<double>& layer, std::span<double> out) const;

  std::size_t size_;
  Layers layers_;
  std::uint64_t merged_at_ = 0;
  bool unsaved_ = false;
};

// State that one node derives for itself, such as a fit. It survives a restart, so that a restart
// changes no decision, but it is never merged and a checkpoint leaves it out.
class LocalCache {
 public:
  template <class T>
  [[nodiscard]] std::span<const T> read() const {
    static_assert(std::is_trivially_copyable_v<T>);
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  // Resizes to `count` values, of which new ones are zero. Fetch them again for each change.
  template <class T>
  std::span<T> edit(std::size_t count) {
    static_assert(std::is_trivially_copyable_v<T>);
    bytes_.resize(count * sizeof(T));
    unsaved_ = true;
    return {reinterpret_cast<T*>(bytes_.data()), count};
  }

 private:
  friend class LocalSection;

  std::vector<std::byte> bytes_;
  bool unsaved_ = false;
};

// Receives the parts of a section that changed since it was last saved.
class SectionSaver {
 public:
  virtual ~SectionSaver() = default;
  virtual void erase_all() = 0;
  virtual void save_basis(std::span<const double> basis) = 0;
  virtual void save_sum(const BlockId& id, const Sum::Layers& layers) = 0;
  virtual void save_cache(std::string_view name, std::span<const std::byte> bytes) = 0;
};

// A section as a node sees it. References to its sums and caches stay valid until generation()
// changes, which happens only when the node's basis loses to the cluster's.
class LocalSection {
 public:
  Sum& sum(std::string_view name, std::size_t size);
  [[nodiscard]] Sum* find(std::string_view name, std::size_t size);
  [[nodiscard]] const std::map<BlockId, Sum>& sums() const { return sums_; }
  LocalCache& cache(std::string_view name);

  [[nodiscard]] std::span<const double> basis() const { return basis_; }
  void extend_basis(std::span<const double> more);

  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  // Changes whenever a merge brings something, new blocks and a longer basis included.
  [[nodiscard]] std::uint64_t merges() const { return merges_; }

  // Takes out what is fresh, to be sent. Neither view of any sum changes.
  Section seal();
  // Takes the cluster's totals, which include all that was sealed. Where the basis differs from
  // the one last adopted, `totals` must hold every block.
  void adopt(Section totals);
  // Comes before an adopt() that brings every block.
  void forget_cluster();
  // Drops these sums, and the caches that are named as one of them or end in a slash and its name.
  // No reference into the section may be held.
  void drop(const BlockNames::mapped_type& names);
  // The cluster view, as a checkpoint holds it.
  [[nodiscard]] Section cluster_view() const;

  void save_changes(SectionSaver& saver);
  void load_basis(std::vector<double> basis) { basis_ = std::move(basis); }
  void load_sum(const BlockId& id, Sum::Layers layers);
  void load_cache(std::string_view name, std::span<const std::byte> bytes);

 private:
  void replace_cluster(Sum& sum, std::vector<double> values) const;
  void clear();

  std::vector<double> basis_;
  std::map<BlockId, Sum> sums_;
  ByName<LocalCache> caches_;
  std::uint64_t generation_ = 0;
  std::uint64_t merges_ = 0;
  bool basis_unsaved_ = false;
  bool cleared_unsaved_ = false;
};

// A model's statistics as a node sees them. References to its sections stay valid while their owner
// lives.
using LocalStatistics = ByName<LocalSection>;

// The sections that belong to one fingerprint.
class StatisticsScope {
 public:
  StatisticsScope(LocalStatistics& statistics, std::uint64_t fingerprint)
      : statistics_(&statistics), prefix_(section_prefix(fingerprint)) {}

  [[nodiscard]] LocalSection& section(std::string_view name) const {
    return (*statistics_)[prefix_ + std::string(name)];
  }

 private:
  LocalStatistics* statistics_;
  std::string prefix_;
};

// The same as LocalSection's, for every section.
SufficientStatistics seal(LocalStatistics& statistics);
void adopt(LocalStatistics& statistics, SufficientStatistics totals);
SufficientStatistics cluster_view(const LocalStatistics& statistics);

}  // namespace fedbandit
