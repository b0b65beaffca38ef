#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "learner/experts/expert.h"
#include "learner/experts/learned/blend.h"
#include "learner/experts/learned/crosses.h"
#include "learner/experts/learned/curves.h"
#include "learner/experts/learned/encoder.h"
#include "learner/experts/learned/watch.h"

namespace fedbandit::learned {

enum Member : std::uint8_t { kBlend, kCurves, kCrosses };
constexpr std::size_t kMembers = 3;

std::string group_name(const std::string& expert, Member member, View view);

// The two families and their blend, each of which can advise once for every view in use.
class Portfolio {
 public:
  Portfolio(const std::string& name, const StatisticsScope& memory, double default_reward);

  void advise(const Query& query, Advice& advice);
  // Once for each decision.
  void learn_scales(const Query& query, std::uint64_t random_bits);
  void learn(const TrainingExample& example);

 private:
  Curves& curves();
  std::span<const Row> encode_candidates(const Query& query);
  void advise_best(Member member, View view, std::span<const float> scores, Advice& advice) const;
  void learn_recurring(const TrainingExample& taught, const Outlook& outlook);
  float teach_crosses(const TrainingExample& example, const Outlook& outlook);

  std::array<std::array<std::string, kViews>, kMembers> names_;
  Encoder context_encoder_;
  Encoder action_encoder_;
  Watch watch_;
  Backlog backlog_;
  Crosses crosses_;
  Blend blend_;
  LocalSection& curves_section_;
  std::optional<Curves> curves_;
  std::uint64_t curves_generation_ = 0;

  Row context_;
  Row action_;
  std::vector<Row> candidates_;
  std::vector<float> curves_scores_;
  std::vector<float> crosses_scores_;
};

}  // namespace fedbandit::learned
