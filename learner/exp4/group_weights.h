#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "learner/exp4/partition.h"
#include "learner/exp4/views.h"
#include "learner/statistics/local_statistics.h"

namespace fedbandit {

// A group's weights in each view. They are relative to its best member, so that they stay exact
// however far the whole group is behind others, which may abstain.
struct Normaliser {
  ByView top;   // The best member's advantage.
  ByView mass;  // The sum of the members' weights.
};

// The weights of one group's members in one partition.
//
// The sum holds each member's gain and then the mixture's gain over the same decisions. Their
// difference is the member's advantage, and only members that backed the action need be touched.
class GroupWeights {
 public:
  // Working memory, shared by all groups.
  struct Scratch {
    std::vector<double> advantages;
    std::vector<float> weights;
  };

  GroupWeights(LocalSection& section, std::string_view name, std::size_t members);

  // Brings normaliser() and members() up to the date of the parameters.
  void refresh(const PolicyParameters& parameters, Scratch& scratch) {
    if (header().changes != parameters.changes) recompute(parameters, scratch);
  }
  [[nodiscard]] const Normaliser& normaliser() const { return header().normaliser; }
  // The spare lane is 1.
  [[nodiscard]] std::span<const Lanes> members() const { return lanes_.read<Lanes>(); }

  // The members' gains and then the mixture's, to add to.
  std::span<double> gains() { return gains_.add(); }

 private:
  struct Header {
    double changes;
    double events;
    Normaliser normaliser;
  };

  [[nodiscard]] const Header& header() const { return header_.read<Header>()[0]; }
  void recompute(const PolicyParameters& parameters, Scratch& scratch);
  void decay(double events, std::span<double> advantages);

  Sum& gains_;
  LocalCache& header_;
  LocalCache& lanes_;
  LocalCache& history_;  // The advantages at the last refresh, then the recent ones.
};

// Each member's advantage in the cluster or the site view of a sum of gains.
void read_advantages(const Sum& gains, View view, std::vector<double>& advantages);

}  // namespace fedbandit
