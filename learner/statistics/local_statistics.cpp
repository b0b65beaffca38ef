#include "learner/statistics/local_statistics.h"

#include <algorithm>
#include <utility>

namespace fedbandit {
namespace {

void add_to(std::vector<double>& layer, std::span<const double> values) {
  layer.resize(values.size());
#pragma omp simd
  for (std::size_t i = 0; i < values.size(); ++i) layer[i] += values[i];
}

}  // namespace

void Sum::read(const std::vector<double>& layer, std::span<double> out) const {
  const std::vector<double>& fresh = layers_.fresh;
  if (!layer.empty() && !fresh.empty()) {
#pragma omp simd
    for (std::size_t i = 0; i < out.size(); ++i) out[i] = layer[i] + fresh[i];
  } else if (layer.empty() && fresh.empty()) {
    std::fill(out.begin(), out.end(), 0);
  } else {
    std::copy_n((layer.empty() ? fresh : layer).begin(), out.size(), out.begin());
  }
}

Sum& LocalSection::sum(std::string_view name, std::size_t size) {
  return sums_.try_emplace({std::string(name), size}, size).first->second;
}

Sum* LocalSection::find(std::string_view name, std::size_t size) {
  const auto found = sums_.find({std::string(name), size});
  return found == sums_.end() ? nullptr : &found->second;
}

LocalCache& LocalSection::cache(std::string_view name) { return caches_[std::string(name)]; }

void LocalSection::extend_basis(std::span<const double> more) {
  basis_.append_range(more);
  basis_unsaved_ = true;
}

Section LocalSection::seal() {
  Section delta;
  for (auto& [id, sum] : sums_) {
    Sum::Layers& layers = sum.layers_;
    if (layers.fresh.empty()) continue;
    add_to(layers.cluster, layers.fresh);
    add_to(layers.site, layers.fresh);
    delta.blocks.emplace_hint(delta.blocks.end(), id, std::exchange(layers.fresh, {}));
    sum.unsaved_ = true;
  }
  if (!delta.blocks.empty()) delta.basis = basis_;
  return delta;
}

void LocalSection::adopt(Section totals) {
  if (!compatible(basis_, totals.basis)) clear();
  if (totals.basis.size() > basis_.size()) {
    extend_basis(std::span(totals.basis).subspan(basis_.size()));
  }
  ++merges_;
  for (auto& [id, values] : totals.blocks) {
    replace_cluster(sums_.try_emplace(id, id.size).first->second, std::move(values));
  }
}

void LocalSection::forget_cluster() {
  ++merges_;
  for (auto& [id, sum] : sums_) replace_cluster(sum, {});
}

void LocalSection::drop(const BlockNames::mapped_type& names) {
  std::erase_if(sums_, [&](const auto& sum) { return names.contains(sum.first.name); });
  std::erase_if(caches_, [&](const auto& cache) {
    std::string_view rest = cache.first;
    while (!names.contains(rest)) {
      const std::size_t slash = rest.find('/');
      if (slash == std::string_view::npos) return false;
      rest.remove_prefix(slash + 1);
    }
    return true;
  });
  cleared_unsaved_ = basis_unsaved_ = true;
  for (auto& [id, sum] : sums_) sum.unsaved_ = true;
  for (auto& [name, cache] : caches_) cache.unsaved_ = true;
}

// A node that is the only one busy gets back just what it has.
void LocalSection::replace_cluster(Sum& sum, std::vector<double> values) const {
  if (values == sum.layers_.cluster) return;
  sum.layers_.cluster = std::move(values);
  sum.merged_at_ = merges_;
  sum.unsaved_ = true;
}

Section LocalSection::cluster_view() const {
  Section view{.basis = basis_};
  for (const auto& [id, sum] : sums_) {
    if (sum.layers_.cluster.empty() && sum.layers_.fresh.empty()) continue;
    sum.read_cluster(view.blocks[id] = std::vector<double>(id.size));
  }
  return view;
}

void LocalSection::save_changes(SectionSaver& saver) {
  if (std::exchange(cleared_unsaved_, false)) saver.erase_all();
  if (std::exchange(basis_unsaved_, false)) saver.save_basis(basis_);
  for (auto& [id, sum] : sums_) {
    if (std::exchange(sum.unsaved_, false)) saver.save_sum(id, sum.layers_);
  }
  for (auto& [name, cache] : caches_) {
    if (std::exchange(cache.unsaved_, false)) saver.save_cache(name, cache.bytes_);
  }
}

void LocalSection::load_sum(const BlockId& id, Sum::Layers layers) {
  sum(id.name, id.size).layers_ = std::move(layers);
}

void LocalSection::load_cache(std::string_view name, std::span<const std::byte> bytes) {
  cache(name).bytes_.assign(bytes.begin(), bytes.end());
}

void LocalSection::clear() {
  basis_.clear();
  sums_.clear();
  caches_.clear();
  ++generation_;
  cleared_unsaved_ = true;
}

SufficientStatistics seal(LocalStatistics& statistics) {
  SufficientStatistics delta;
  for (auto& [name, section] : statistics) {
    if (Section sealed = section.seal(); !sealed.blocks.empty()) delta[name] = std::move(sealed);
  }
  return delta;
}

void adopt(LocalStatistics& statistics, SufficientStatistics totals) {
  for (auto& named : totals) statistics[named.first].adopt(std::move(named.second));
}

SufficientStatistics cluster_view(const LocalStatistics& statistics) {
  SufficientStatistics view;
  for (const auto& [name, section] : statistics) {
    if (Section part = section.cluster_view(); !part.blocks.empty()) view[name] = std::move(part);
  }
  return view;
}

}  // namespace fedbandit
