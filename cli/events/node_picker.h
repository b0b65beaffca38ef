#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "common/base/hash.h"

namespace fedbandit {

// Deals events to nodes in turn. Sites are dealt in turn too, and each then stays with its node.
class NodePicker {
 public:
  explicit NodePicker(std::size_t nodes) : nodes_(nodes) {}

  std::size_t pick(std::string_view site) {
    if (nodes_ == 1) return 0;
    if (site.empty()) return turn_++ % nodes_;
    const std::uint64_t key = hash(site);
    if (const auto known = homes_.find(key); known != homes_.end()) return known->second;
    if (homes_.size() == kSitesRemembered) return key % nodes_;
    return homes_.emplace(key, homes_.size() % nodes_).first->second;
  }

 private:
  // Past this many, their hashes spread sites evenly enough.
  static constexpr std::size_t kSitesRemembered = 65'536;

  std::size_t nodes_;
  std::size_t turn_ = 0;
  std::unordered_map<std::uint64_t, std::size_t> homes_;
};

}  // namespace fedbandit
