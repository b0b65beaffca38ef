#include "learner/experts/learned/portfolio.h"

#include <algorithm>

#include "learner/experts/learned/draw.h"

namespace fedbandit::learned {
namespace {

// While crosses has no share of the blend, it learns from just enough examples to earn one again.
constexpr std::uint64_t kRestingStride = 8;

// One example in `stride`, which is a power of two, made to stand for them all. An example that is
// picked at one stride is picked at every smaller one.
std::optional<TrainingExample> sample(TrainingExample example, std::uint64_t stride) {
  if ((draw(example.random_bits, Draw::example) & (stride - 1)) != 0) return std::nullopt;
  example.count *= static_cast<double>(stride);
  example.reward *= static_cast<double>(stride);
  return example;
}

}  // namespace

std::string group_name(const std::string& expert, Member member, View view) {
  constexpr std::array<const char*, kMembers> kMemberNames{"/blend", "/curves", "/crosses"};
  constexpr std::array<const char*, kViews> kViewNames{"", "-recent", "-site"};
  return expert + kMemberNames[member] + kViewNames[view];
}

Portfolio::Portfolio(const std::string& name, const StatisticsScope& memory, double default_reward)
    : context_encoder_(memory.section("context-scales")),
      action_encoder_(memory.section("action-scales")),
      watch_(memory.section("watch"), default_reward),
      backlog_(memory.section("watch"), default_reward),
      crosses_(memory),
      blend_(memory.section("blend")),
      curves_section_(memory.section("curves")) {
  for (const Member member : {kBlend, kCurves, kCrosses}) {
    for (const View view : {kAll, kRecent, kSite}) {
      names_[member][view] = group_name(name, member, view);
    }
  }
}

void Portfolio::advise(const Query& query, Advice& advice) {
  backlog_.note_query();
  context_encoder_.encode(query.context(), context_);
  const std::span<const Row> candidates = encode_candidates(query);
  const bool recurs = curves().open(query);
  curves_scores_.resize(query.action_count());
  crosses_scores_.resize(query.action_count());
  for (const Outlook& outlook : watch_.outlooks()) {
    const float share = recurs ? blend_.share_of_crosses(outlook) : 1;
    if (share < 1) curves_->score(context_, outlook, curves_scores_);
    if (share > 0) crosses_.score(query, context_, candidates, outlook, crosses_scores_);
    if (recurs && !backlog_.empty()) {
      curves_->allow_for(backlog_, outlook, query, {curves_scores_, crosses_scores_});
    }
    // The family that the blend favours also speaks for itself, so that EXP4 has the last word.
    if (share > 0.5) {
      advise_best(kCrosses, outlook.view, crosses_scores_, advice);
    } else {
      advise_best(kCurves, outlook.view, curves_scores_, advice);
    }
    if (share == 0 || share == 1) continue;
    for (std::size_t i = 0; i < curves_scores_.size(); ++i) {
      curves_scores_[i] += share * (crosses_scores_[i] - curves_scores_[i]);
    }
    advise_best(kBlend, outlook.view, curves_scores_, advice);
  }
}

void Portfolio::learn_scales(const Query& query, std::uint64_t random_bits) {
  // By then only features that appear late are still being measured.
  constexpr double kEarlyExamples = 8192;
  constexpr std::uint64_t kLaterStride = 8;
  const bool early = watch_.outlooks().back().count < kEarlyExamples;
  if (!early && draw(random_bits, Draw::scales) % kLaterStride != 0) return;
  context_encoder_.observe(query.context(), random_bits);
  // A random candidate stands for them all, as the chosen one would be biased.
  const Action& candidate = query.action(draw(random_bits, Draw::candidate) % query.action_count());
  if (!candidate.features.numbers.empty()) action_encoder_.observe(candidate.features, random_bits);
}

void Portfolio::learn(const TrainingExample& example) {
  backlog_.note(example);
  if (const std::optional<Whose> whose = watch_.count(example)) {
    forget(curves_section_, *whose);
    crosses_.forget(*whose);
    blend_.forget(*whose);
  }
  // Examples correct the fits of the narrowest view, which has the most to learn.
  const Outlook& outlook = watch_.outlooks().back();
  if (curves().admit(example.query)) {
    learn_recurring(example, outlook);
  } else {
    context_encoder_.encode(example.query.context(), context_);
    teach_crosses(example, outlook);
  }
}

void Portfolio::learn_recurring(const TrainingExample& taught, const Outlook& outlook) {
  const std::uint64_t stride = curves_->count(taught, outlook.view);
  const TrainingExample example = backlog_.steady(taught);
  const std::optional<TrainingExample> for_curves = sample(example, stride);
  if (!for_curves) return;
  context_encoder_.encode(example.query.context(), context_);
  const float curves_score = curves_->learn(*for_curves, context_, outlook);

  const bool resting = blend_.share_of_crosses(outlook) == 0;
  const std::optional<TrainingExample> for_both =
      sample(example, resting ? stride * kRestingStride : stride);
  if (for_both) blend_.learn(*for_both, curves_score, teach_crosses(*for_both, outlook), outlook);
}

float Portfolio::teach_crosses(const TrainingExample& example, const Outlook& outlook) {
  action_encoder_.encode(example.query.action(example.action).features, action_);
  const float score = crosses_.learn(example, context_, action_, outlook);
  watch_.compare_sites(example, crosses_.terms());
  return score;
}

Curves& Portfolio::curves() {
  if (!curves_ || curves_generation_ != curves_section_.generation()) {
    curves_.emplace(curves_section_);
    curves_generation_ = curves_section_.generation();
  }
  return *curves_;
}

// Empty if no action has features.
std::span<const Row> Portfolio::encode_candidates(const Query& query) {
  const std::size_t count = query.action_count();
  std::size_t bare = 0;
  while (bare < count && query.action(bare).features.empty()) ++bare;
  if (bare == count) return {};
  if (candidates_.size() < count) candidates_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    action_encoder_.encode(query.action(i).features, candidates_[i]);
  }
  return std::span(candidates_).first(count);
}

// Actions that tie share the advice evenly.
void Portfolio::advise_best(Member member, View view, std::span<const float> scores,
                            Advice& advice) const {
  ExpertGroup& group = advice.add(names_[member][view]);
  float best = scores[0];
  for (const float score : scores) best = std::max(best, score);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!(scores[i] < best)) group.actions.push_back(static_cast<ActionIndex>(i));
  }
  group.shares.assign(group.actions.size(), 1 / static_cast<float>(group.actions.size()));
}

}  // namespace fedbandit::learned
