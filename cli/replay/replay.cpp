#include "cli/replay/replay.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "cli/events/node_picker.h"
#include "cli/events/offered_rewards.h"
#include "cli/replay/simulated_cluster.h"
#include "learner/exp4/outcome.h"

namespace fedbandit {
namespace {

constexpr std::uint64_t kLargestBatch = 64;

// Events are decided faster several at once, as on a busy node, and by far with a large bank. A
// batch delays its own rewards, so it stays a tiny share of the events so far.
std::uint64_t events_for_each_in_batch(const Model& model, std::size_t nodes) {
  constexpr std::size_t kLargeBank = 256;
  if (model.summary(0).expert_count >= kLargeBank) return 128;
  // Plain EXP4 keeps to its definition step for step, and several nodes to their merges' times.
  return model.definition()->algorithm == Algorithm::exp4 || nodes > 1 ? UINT64_MAX : 1024;
}

// An event from its decision to its reward. It never moves, as the query points into the event.
struct Turn {
  Event event;
  std::uint64_t index = 0;
  std::size_t node = 0;
  Query query;
  Decision decision;
  Feedback feedback;
};

class Replay {
 public:
  Replay(EventSource& events, const Config& config, const Definition& model,
         const ReplaySettings& settings)
      : events_(events),
        model_(*model),
        settings_(settings),
        cluster_(config, model, settings.nodes),
        picker_(settings.nodes),
        events_for_each_in_batch_(events_for_each_in_batch(cluster_.model(0), settings.nodes)) {
    const double seconds = std::chrono::duration<double>(model_.reward_window).count();
    const double window =
        settings.window > 0 ? static_cast<double>(settings.window) : seconds * settings.rate;
    rewards_in_time_ = static_cast<double>(settings.delay) <= window;
  }

  ModelSummary run(const std::function<void(const Played&)>& on_played) {
    while (read_batch()) {
      decide_batch();
      for (std::unique_ptr<Turn>& turn : batch_) {
        const std::size_t node = turn->node;
        const std::uint64_t index = turn->index;
        on_played(play(*turn));
        learn(std::move(turn));
        deliver_rewards(index);
        cluster_.merge_due(node, time_of(index));
      }
    }
    deliver_rewards(read_ + settings_.delay);
    return cluster_.summarise(time_of(read_));
  }

 private:
  bool read_batch() {
    const std::uint64_t size =
        std::clamp<std::uint64_t>(read_ / events_for_each_in_batch_, 1, kLargestBatch);
    batch_.clear();
    while (batch_.size() < size) {
      if (spare_.empty()) spare_.push_back(std::make_unique<Turn>());
      Turn& turn = *spare_.back();
      if (!events_.next(turn.event)) break;
      turn.index = read_++;
      turn.node = picker_.pick(turn.event.site);
      naming_line(turn, [&] { prepare(turn); });
      batch_.push_back(std::move(spare_.back()));
      spare_.pop_back();
    }
    return !batch_.empty();
  }

  void prepare(Turn& turn) {
    const Request& request = turn.event.request;
    if (turn.event.kind == Event::Kind::feedback) {
      throw Error(R"(replay takes no reward lines; give each event its "rewards", or use stream)");
    }
    if (request.actions.empty() && request.advice.empty() && model_.actions.empty()) {
      throw Error(turn.event.kind == Event::Kind::rewarded
                      ? "there are no actions to choose from; list them in the model's `actions` "
                        "(--config), as CSV from a pipe needs, or in each JSON event"
                      : "there are no actions and no rewards; pass --label COLUMN for CSV, or give "
                        "each JSON event \"actions\" and \"rewards\"");
    }
    cluster_.model(turn.node).prepare(request, turn.query);
  }

  void decide_batch() {
    for (auto first = batch_.begin(); first != batch_.end(); ++first) {
      const std::size_t node = (*first)->node;
      const auto on_node = [node](const std::unique_ptr<Turn>& turn) { return turn->node == node; };
      if (std::any_of(batch_.begin(), first, on_node)) continue;
      queries_.clear();
      random_bits_.clear();
      decisions_.clear();
      for (auto turn = first; turn != batch_.end(); ++turn) {
        if (!on_node(*turn)) continue;
        queries_.push_back(&(*turn)->query);
        random_bits_.push_back(random_at(settings_.seed, (*turn)->index));
        decisions_.push_back(&(*turn)->decision);
      }
      cluster_.model(node).decide(queries_, random_bits_, decisions_);
    }
  }

  // Looks up what the decision earned.
  Played play(Turn& turn) const {
    const std::string& action = turn.query.action(turn.decision.action).id;
    turn.feedback.reward = turn.event.reward_of(action);
    if (model_.full_feedback) reveal_every_reward(turn.event, turn.query, turn.feedback);
    return {turn.event, action, turn.decision.probability, turn.feedback.reward,
            uniform_reward(turn.event, turn.query)};
  }

  // As on a node, a decision whose reward has not come is counted at once with the default reward,
  // so the close of its window has nothing to add.
  void learn(std::unique_ptr<Turn> turn) {
    Model& model = cluster_.model(turn->node);
    const bool rewarded = turn->event.kind == Event::Kind::rewarded;
    if (rewarded && settings_.delay == 0) {
      naming_line(*turn, [&] { model.count_settled(turn->query, turn->decision, turn->feedback); });
    } else {
      model.count(turn->query, turn->decision);
      const bool silent = !model_.full_feedback && turn->feedback.reward == model_.default_reward;
      if (rewarded && !silent && rewards_in_time_) {
        naming_line(*turn, [&] { check_feedback(turn->query, turn->decision, turn->feedback); });
        waiting_.push_back(std::move(turn));
        return;
      }
    }
    spare_.push_back(std::move(turn));
  }

  void deliver_rewards(std::uint64_t index) {
    while (!waiting_.empty() && waiting_.front()->index + settings_.delay <= index) {
      const Turn& turn = *waiting_.front();
      cluster_.model(turn.node).settle(turn.query, turn.decision, turn.feedback);
      spare_.push_back(std::move(waiting_.front()));
      waiting_.pop_front();
    }
  }

  template <class Step>
  void naming_line(const Turn& turn, Step step) const {
    try {
      step();
    } catch (const Error& error) {
      throw events_.error_at(turn.event.line, error.what());
    }
  }

  [[nodiscard]] Duration time_of(std::uint64_t index) const {
    const std::chrono::duration<double> time(static_cast<double>(index) / settings_.rate);
    return std::chrono::duration_cast<Duration>(time);
  }

  EventSource& events_;
  const ModelDefinition& model_;
  ReplaySettings settings_;
  SimulatedCluster cluster_;
  NodePicker picker_;
  std::uint64_t events_for_each_in_batch_;
  bool rewards_in_time_ = true;
  std::uint64_t read_ = 0;

  std::vector<std::unique_ptr<Turn>> batch_;
  std::deque<std::unique_ptr<Turn>> waiting_;
  std::vector<std::unique_ptr<Turn>> spare_;
  std::vector<const Query*> queries_;
  std::vector<std::uint64_t> random_bits_;
  std::vector<Decision*> decisions_;
};

}  // namespace

ModelSummary replay(EventSource& events, const Config& config, const Definition& model,
                    const ReplaySettings& settings,
                    const std::function<void(const Played&)>& on_played) {
  return Replay(events, config, model, settings).run(on_played);
}

}  // namespace fedbandit
