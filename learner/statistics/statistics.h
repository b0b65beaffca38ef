#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

template <class Value>
using ByName = std::map<std::string, Value, std::less<>>;

// A block's length is part of its identity, so blocks of different shapes are never added.
struct BlockId {
  std::string name;
  std::size_t size = 0;

  auto operator<=>(const BlockId&) const = default;
};

// Blocks of numbers that are only ever added to.
struct Section {
  // What the numbers are measured against, such as a scale for each feature. It only grows at the
  // end, and sums made under a prefix stay valid. Where two disagree, the first to arrive wins.
  std::vector<double> basis;
  std::map<BlockId, std::vector<double>> blocks;
};

// All that a model has learnt. Sections are named "<fingerprint of their owner>/<name>".
using SufficientStatistics = ByName<Section>;

// Some of the statistics' blocks, of any length, by their sections.
using BlockNames = ByName<std::set<std::string, std::less<>>>;

std::string section_prefix(std::uint64_t fingerprint);

// Whether one basis is a prefix of the other.
bool compatible(std::span<const double> a, std::span<const double> b);

// Adds `delta` to `total`. Returns false, and changes nothing, if their bases disagree.
bool add(Section& total, const Section& delta);

// Throws Error, naming the block, if one has the wrong length or a number that is not finite or is
// so large that a sum of such numbers could overflow.
void check(const SufficientStatistics& statistics);

}  // namespace fedbandit
