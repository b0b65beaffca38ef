#include "cli/replay/reward_report.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>

#include "cli/terminal/progress_bar.h"
#include "cli/terminal/table.h"

namespace fedbandit {
namespace {

constexpr std::size_t kExpertsShown = 8;
constexpr auto kRight = Table::Align::right;

std::string reward_text(double reward) {
  return std::isfinite(reward) ? std::format("{:.4f}", reward) : "-";
}

std::vector<ExpertSummary> heaviest(const ModelSummary& summary) {
  std::vector<ExpertSummary> experts(std::min(summary.experts.size(), kExpertsShown));
  std::ranges::partial_sort_copy(summary.experts, experts, std::greater{}, &ExpertSummary::weight,
                                 &ExpertSummary::weight);
  return experts;
}

}  // namespace

void RewardReport::Stretch::add(const Stretch& more) {
  events += more.events;
  reward += more.reward;
  uniform += more.uniform;
}

double RewardReport::Stretch::mean() const { return reward / static_cast<double>(events); }
double RewardReport::Stretch::uniform_mean() const { return uniform / static_cast<double>(events); }

void RewardReport::add(double reward, std::optional<double> uniform) {
  if (total_.events == stretch_end_) {
    // 100, 300, 1000, 3000 and so on.
    if (stretches_.empty()) {
      stretch_end_ = 100;
    } else {
      stretch_end_ = stretches_.size() % 2 == 1 ? stretch_end_ * 3 : stretch_end_ / 3 * 10;
    }
    stretches_.emplace_back();
  }
  const Stretch event{1, reward, uniform.value_or(std::numeric_limits<double>::quiet_NaN())};
  stretches_.back().add(event);
  total_.add(event);
}

void RewardReport::finish() {
  elapsed_ = Clock::now() - started_;
  if (total_.events > 0 && total_.reward == 0 && total_.uniform == 0) {
    warn(R"(no action on offer ever had a reward; spell the keys of "rewards" as the actions are)");
  }
}

std::string RewardReport::render() const {
  Table table({{"Events"}, {"Mean reward", kRight}, {"Random choice", kRight}});
  std::uint64_t before = 0;
  for (const Stretch& stretch : curve()) {
    table.add_row({std::format("{} to {}", before + 1, before + stretch.events),
                   reward_text(stretch.mean()), reward_text(stretch.uniform_mean())});
    before += stretch.events;
  }
  table.add_row({"All", reward_text(total_.mean()), reward_text(total_.uniform_mean())});
  return std::format("{} events in {:.2f} s, {:.0f} a second\n\n{}", total_.events,
                     elapsed_.count(), events_per_second(), table.render());
}

void RewardReport::write_fields(JsonWriter& json) const {
  json.field("events", total_.events)
      .field("mean_reward", total_.mean())
      .field("events_per_second", events_per_second())
      .field("uniform_reward", total_.uniform_mean());
  json.key("curve").begin_array();
  for (const Stretch& stretch : curve()) {
    json.begin_object().field("events", stretch.events).field("mean_reward", stretch.mean());
    json.end_object();
  }
  json.end_array();
}

// A short last stretch would show mostly noise, so it joins the one before.
std::vector<RewardReport::Stretch> RewardReport::curve() const {
  std::vector<Stretch> rows = stretches_;
  if (rows.size() > 1 && 2 * rows.back().events < rows[rows.size() - 2].events) {
    rows[rows.size() - 2].add(rows.back());
    rows.pop_back();
  }
  return rows;
}

double RewardReport::events_per_second() const {
  return static_cast<double>(total_.events) / elapsed_.count();
}

std::string render_model(const ModelSummary& summary) {
  Table table({{"Expert"}, {"Weight", kRight}});
  double rest = 1;
  for (const ExpertSummary& expert : heaviest(summary)) {
    table.add_row({expert.name, std::format("{:.4f}", expert.weight)});
    rest -= expert.weight;
  }
  if (summary.experts.size() > kExpertsShown) {
    table.add_row({std::format("({} more)", summary.experts.size() - kExpertsShown),
                   std::format("{:.4f}", std::max(rest, 0.0))});
  }
  return std::format(
      "{}\nThe experts' disagreement S was {:.2f}, for which EXP4's regret bound is {:.0f} reward "
      "ranges.\n",
      table.render(), summary.disagreement, summary.regret_bound);
}

void write_model_fields(JsonWriter& json, const ModelSummary& summary) {
  json.field("disagreement", summary.disagreement).field("regret_bound", summary.regret_bound);
  json.key("experts").begin_array();
  for (const ExpertSummary& expert : summary.experts) {
    json.begin_object().field("name", expert.name).field("weight", expert.weight).end_object();
  }
  json.end_array();
}

}  // namespace fedbandit
