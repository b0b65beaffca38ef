#include "learner/experts/learned/curves.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <string>

namespace fedbandit::learned {
namespace {

constexpr std::size_t kMostActions = 128;
// Beyond a few, actions that have features are learnt faster by a model that they share.
constexpr std::size_t kMostActionsWithFeatures = 32;
constexpr std::size_t kMostSums = std::size_t{2} << 20;

enum Count : std::uint8_t { kTries, kRewards, kCounts };

constexpr std::size_t sums_per_action(std::size_t slots) {
  return Scatter::sums_for(slots) + Scatter::sums_for(kWaves + slots);
}

// Early on a stale fit costs much reward, and a merge leaves many behind at once.
std::size_t refits_per_query(const Outlook& outlook) {
  return 2 + static_cast<std::size_t>(32'768 / (outlook.count + 512));
}

// The sample grows as the square root of the scarcer outcome, so rare clicks are never skipped. A
// power of two seldom changes between a decision's examples, so they are picked or skipped
// together.
std::uint64_t stride_for(const TrainingExample& example, double rewards, double failures) {
  constexpr double kPlenty = 1024;
  constexpr double kLargest = 32;
  double square = std::max(std::min(rewards, failures), rewards / 16) / kPlenty;
  // One more success of an action that nearly always succeeds tells least of all.
  if (example.count > 0 && example.reward == example.count && rewards > failures) {
    square = std::max(square, rewards * rewards / (kPlenty * (std::abs(failures) + 1024)));
  }
  return std::bit_floor(
      static_cast<std::uint64_t>(std::sqrt(std::clamp(square, 1.0, kLargest * kLargest))));
}

}  // namespace

Curves::Arm::Arm(LocalSection& section, const std::string& name)
    : counts(section, name, kCounts), gaussian(section, name), regression(section, name) {}

Curves::Curves(LocalSection& section)
    : section_(section), slots_(section), pools_(fits_for_views(section, "pool")) {}

bool Curves::open(const Query& query) {
  follow_section();
  if (action_set_key_ == query.action_set_key()) return true;
  action_set_key_.reset();
  action_set_.clear();
  for (std::size_t i = 0; i < query.action_count(); ++i) {
    const auto found = arms_.find(query.action(i).key);
    if (found == arms_.end()) return false;
    action_set_.push_back(&found->second);
  }
  action_set_key_ = query.action_set_key();
  return true;
}

bool Curves::admit(const Query& query) {
  if (open(query)) return true;
  std::size_t limit = std::min(kMostActions, kMostSums / sums_per_action(slots_.size()));
  std::size_t needed = arms_.size();
  for (std::size_t i = 0; i < query.action_count(); ++i) {
    if (!query.action(i).features.empty()) limit = std::min(limit, kMostActionsWithFeatures);
    if (!arms_.contains(query.action(i).key) && ++needed > limit) return false;
  }
  // Adding nothing makes the block one that is saved and merged.
  for (std::size_t i = 0; i < query.action_count(); ++i) arm(query.action(i).key).counts.add();
  return open(query);
}

void Curves::score(const Row& context, const Outlook& outlook, std::span<float> scores) {
  refit(outlook, refits_per_query(outlook));
  read_context(context, outlook.view);
  for (std::size_t i = 0; i < action_set_.size(); ++i) {
    rows_[i] = action_set_[i]->regression.fit(outlook.view).values();
  }
  dot_each(rows_, inputs_, scores.data());
  for (std::size_t i = 0; i < action_set_.size(); ++i) {
    scores[i] += rows_[i][Regression::kLead] * leads_[i] + rows_[i][inputs_.size()];
  }
}

void Curves::allow_for(const Backlog& backlog, const Outlook& outlook, const Query& query,
                       std::initializer_list<std::span<float>> score_lists) const {
  // The waiting decisions bear most on contexts like their own, which this one may not be.
  const float reach = query.context().empty() ? 1 : 0.5F;
  for (std::size_t i = 0; i < action_set_.size(); ++i) {
    const Block& counts = action_set_[i]->counts;
    const float correction =
        backlog.correction(query.action(i).key, counts.at(outlook.view, kTries),
                           counts.at(outlook.view, kRewards), outlook);
    for (const std::span<float> scores : score_lists) scores[i] += reach * correction;
  }
}

std::uint64_t Curves::count(const TrainingExample& example, View view) {
  Arm& arm = *action_set_[example.action];
  const double rewards = arm.counts.at(view, kRewards);
  const double failures = arm.counts.at(view, kTries) - rewards;
  const std::span<double> counts = arm.counts.add();
  counts[kTries] += example.count;
  counts[kRewards] += example.reward;
  arm.up_to_date = {};
  return stride_for(example, rewards, failures);
}

float Curves::learn(const TrainingExample& example, const Row& context, const Outlook& outlook) {
  const std::size_t slots = slots_.size();
  if (example.count > 0) slots_.observe(context, example.count, room_for_slots());
  if (slots_.size() != slots) doubt_fits();
  refit(outlook, 0);
  read_context(context, outlook.view);
  inputs_[Regression::kLead] = leads_[example.action];

  Arm& arm = *action_set_[example.action];
  const float* const weights = arm.regression.fit(outlook.view).values();
  float score = 0;
  dot_each({&weights, 1}, inputs_, &score);
  precise_inputs_.assign(inputs_.begin(), inputs_.end());
  arm.regression.learn(example, precise_inputs_, score, outlook);
  if (example.reward != 0) {
    arm.gaussian.learn(example.reward, std::span(precise_inputs_).subspan(kWaves), slots_.size());
  }
  return score;
}

void Curves::follow_section() {
  if (merges_ == section_.merges()) return;
  merges_ = section_.merges();
  slots_.refresh();
  for (const auto& [id, sum] : section_.sums()) {
    if (id.size == kCounts) arm(number_in(id.name));
  }
  doubt_fits();
}

Curves::Arm& Curves::arm(std::uint64_t key) {
  return arms_.try_emplace(key, section_, std::to_string(key)).first->second;
}

std::size_t Curves::room_for_slots() const {
  std::size_t room = Slots::kMost;
  while (room > 0 && arms_.size() * sums_per_action(room) > kMostSums) room -= Scatter::kBand;
  return room;
}

void Curves::doubt_fits() {
  waves_.grow(slots_.batch_ends());
  for (auto& [key, arm] : arms_) arm.up_to_date = {};
}

// Makes every fit usable, and renews up to `allowance` of those that have merely fallen behind, so
// that no one request waits for many.
void Curves::refit(const Outlook& outlook, std::size_t allowance) {
  const View view = outlook.view;
  Progress progress{
      outlook.era,
      slots_.size(),
      {outlook.reward,
       static_cast<double>(std::bit_floor(static_cast<std::uint64_t>(outlook.count)))}};
  bool postponed = false;
  const auto is_its_turn = [&](const Fit& fit) {
    const Need need = fit.need(progress);
    if (need != Need::refit_soon) return need == Need::refit_now;
    postponed = allowance == 0;
    if (!postponed) --allowance;
    return !postponed;
  };

  if (is_its_turn(pools_[view])) {
    std::vector<Gaussian*> all;
    all.reserve(arms_.size());
    for (auto& [key, arm] : arms_) all.push_back(&arm.gaussian);
    pools_[view].renew(progress, Gaussian::pool(all, view, slots_.size()));
    doubt_fits();
  }
  for (Arm* const arm : action_set_) {
    if (arm->up_to_date[view]) continue;
    postponed = false;
    const double rewards = arm->counts.at(view, kRewards);
    progress.counts = {rewards, arm->counts.at(view, kTries) - rewards,
                       pools_[view].made_at().counts[1]};
    if (is_its_turn(arm->regression.fit(view))) {
      arm->regression.refit(outlook, progress, std::max(arm->counts.at(view, kTries), 0.0),
                            std::max(rewards, 0.0), action_set_.size());
    }
    progress.counts = {rewards, pools_[view].made_at().counts[0]};
    if (is_its_turn(arm->gaussian.fit(view))) {
      arm->gaussian.refit(view, progress, pools_[view].values());
    }
    arm->up_to_date[view] = !postponed;
  }
}

void Curves::read_context(const Row& context, View view) {
  inputs_.resize(round_up(kWaves + slots_.size(), Scatter::kBand));
  const std::span<float> slots = std::span(inputs_).subspan(kWaves, slots_.size());
  slots_.fill(context, slots);
  waves_.fill(slots, inputs_.data());
  inputs_[Regression::kConstant] = 1;
  inputs_[Regression::kLead] = 0;

  rows_.resize(action_set_.size());
  leads_.resize(action_set_.size());
  for (std::size_t i = 0; i < action_set_.size(); ++i) {
    rows_[i] = action_set_[i]->gaussian.fit(view).values() + kLanes;
  }
  distance_each(rows_, slots, leads_.data());
  for (std::size_t i = 0; i < action_set_.size(); ++i) leads_[i] += *(rows_[i] - kLanes);
  costs_to_leads(leads_);
}

}  // namespace fedbandit::learned
