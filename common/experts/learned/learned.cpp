#include <algorithm>
#include <array>
#include <optional>

#include "common/experts/kind.h"
#include "common/experts/learned/crosses.h"
#include "common/experts/learned/curves.h"
#include "common/experts/learned/encoder.h"
#include "common/experts/learned/watch.h"

namespace fedbandit {
namespace learned {
namespace {

// Advises the actions with the highest score, evenly.
void advise_best(std::span<const float> scores, Panel& panel) {
  const float best = *std::ranges::max_element(scores);
  for (std::size_t i = 0; i < scores.size(); ++i) {
    if (!(scores[i] < best)) panel.actions.push_back(static_cast<ActionIndex>(i));
  }
  panel.shares.assign(panel.actions.size(), 1 / static_cast<float>(panel.actions.size()));
}

std::array<std::string, kViews> names_for_views(const std::string& family) {
  return {family, family + "-recent", family + "-site"};
}

// The two families, each of which advises once for every view in use.
class Portfolio {
 public:
  Portfolio(const std::string& name, const TallyScope& memory, double default_reward)
      : curves_names_(names_for_views(name + "/curves")),
        crosses_names_(names_for_views(name + "/crosses")),
        contexts_(memory.section("context-scales")),
        actions_(memory.section("action-scales")),
        watch_(memory.section("watch"), default_reward),
        crosses_(memory),
        curves_section_(memory.section("curves")) {}

  void advise(const Query& query, Advice& advice) {
    contexts_.encode(query.context(), context_);
    const std::span<const Row> candidates = encode_candidates(query);
    const bool recurs = curves().open(query);
    scores_.resize(query.action_count());
    for (const View view : {kAll, kRecent, kSite}) {
      if (!watch_.is_in_use(view)) continue;
      const Outlook outlook = watch_.outlook(view);
      if (recurs) {
        curves_->score(context_, outlook, scores_);
        advise_best(scores_, advice.add(curves_names_[view]));
      }
      crosses_.score(query, context_, candidates, outlook, scores_);
      advise_best(scores_, advice.add(crosses_names_[view]));
    }
  }

  // A random candidate stands for them all, as the chosen one would be biased.
  void learn_scales(const Query& query, std::uint64_t ticket) {
    contexts_.observe(query.context(), ticket);
    const Features& features = query.action(random_at(ticket, 4) % query.action_count()).features;
    if (!features.numbers.empty()) actions_.observe(features, ticket);
  }

  void learn(Lesson lesson) {
    if (watch_.count(lesson)) {
      forget(curves_section_);
      crosses_.forget();
    }
    const View view = watch_.leading();
    const bool recurs = curves().admit(lesson.query);
    // Once lessons are plentiful, a sample stands for them. Strides are powers of two, so that the
    // lessons of one decision are nearly always treated alike.
    const std::uint64_t stride = recurs ? curves_->count(lesson, view) : 1;
    if ((random_at(lesson.ticket, 2) & (stride - 1)) != 0) return;
    lesson.count *= static_cast<double>(stride);
    lesson.reward *= static_cast<double>(stride);

    const Outlook outlook = watch_.outlook(view);
    contexts_.encode(lesson.query.context(), context_);
    actions_.encode(lesson.query.action(lesson.action).features, action_);
    if (recurs) curves_->learn(lesson, context_, outlook);
    watch_.compare_sites(lesson, crosses_.learn(lesson, context_, action_, outlook));
  }

 private:
  Curves& curves() {
    if (!curves_ || curves_generation_ != curves_section_.generation()) {
      curves_.emplace(curves_section_);
      curves_generation_ = curves_section_.generation();
    }
    return *curves_;
  }

  // Empty if no action has features.
  std::span<const Row> encode_candidates(const Query& query) {
    const std::size_t count = query.action_count();
    std::size_t bare = 0;
    while (bare < count && query.action(bare).features.empty()) ++bare;
    if (bare == count) return {};
    if (candidates_.size() < count) candidates_.resize(count);
    for (std::size_t i = 0; i < count; ++i)
      actions_.encode(query.action(i).features, candidates_[i]);
    return std::span(candidates_).first(count);
  }

  std::array<std::string, kViews> curves_names_;
  std::array<std::string, kViews> crosses_names_;
  Encoder contexts_;
  Encoder actions_;
  Watch watch_;
  Crosses crosses_;
  LocalSection& curves_section_;
  std::optional<Curves> curves_;
  std::uint64_t curves_generation_ = 0;

  Row context_;
  Row action_;
  std::vector<Row> candidates_;
  std::vector<float> scores_;
};

}  // namespace
}  // namespace learned

class LearnedExpert final : public Expert {
 public:
  explicit LearnedExpert(const ExpertSetup& setup)
      : name_(setup.name), full_feedback_(setup.model.full_feedback) {
    const ModelDefinition& model = setup.model;
    default_reward_ = (model.default_reward.value_or(model.reward_min) - model.reward_min) /
                      (model.reward_max - model.reward_min);
  }

  void attach(TallyScope memory) override {
    portfolio_ = std::make_unique<learned::Portfolio>(name_, memory, default_reward_);
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    for (std::size_t i = 0; i < queries.size(); ++i) portfolio_->advise(*queries[i], advice[i]);
  }

  void learn(const Lesson& lesson) override {
    if (lesson.count == 0 && lesson.reward == 0) return;
    // With full feedback, a query comes once for each action.
    if (lesson.count > 0 && (!full_feedback_ || lesson.action == 0)) {
      portfolio_->learn_scales(lesson.query, lesson.ticket);
    }
    portfolio_->learn(lesson);
  }

  [[nodiscard]] std::vector<Roster> rosters() const override {
    return {{name_ + "/curves", 1}, {name_ + "/crosses", 1}};
  }

 private:
  std::string name_;
  bool full_feedback_;
  double default_reward_;
  std::unique_ptr<learned::Portfolio> portfolio_;
};

template std::unique_ptr<Expert> construct<LearnedExpert>(const ExpertSetup&);

}  // namespace fedbandit
