#include "cli/logs/log_study.h"

#include <format>

#include "cli/terminal/progress_bar.h"

namespace fedbandit {
namespace {

class Student {
 public:
  explicit Student(Model& model) : model_(model) {}

  Review review(const LoggedEvent& event, double reward, std::uint64_t index) {
    model_.prepare(event.request, query_);
    const std::optional<ActionIndex> action = query_.find_action(hash(event.action));
    if (!action) {
      throw Error(std::format("the action {} was not on offer; add it to the actions of {}",
                              quote(event.action),
                              event.request.actions.empty() ? "the model" : "this line"));
    }
    return {event, reward, query_, decision_,
            model_.review(query_, *action, event.probability, random_at(0, index), decision_)};
  }

  void learn(const LoggedEvent& event, double reward, Learning learning) {
    if (learning == Learning::none) return;
    if (learning == Learning::cautious) decision_.reward_baseline = 0;
    const ModelDefinition& definition = *model_.definition();
    if (event.source != LoggedEvent::Source::reported && definition.default_reward == reward) {
      return model_.count(query_, decision_);
    }
    const bool every = definition.full_feedback && !event.rewards.empty();
    feedback_.kind = every ? Feedback::Kind::every_reward : Feedback::Kind::reward;
    feedback_.reward = reward;
    if (every) feedback_.rewards = event.rewards;
    model_.count_settled(query_, decision_, feedback_);
  }

 private:
  Model& model_;
  Query query_;
  Decision decision_;
  Feedback feedback_;
};

// Unlike models' decisions mean nothing together, so without a name the log must have just one.
bool is_selected(const LoggedEvent& event, const std::string& wanted, std::string& first) {
  if (!wanted.empty()) return event.model == wanted;
  if (first.empty()) first = event.model;
  if (event.model == first || event.model.empty()) return true;
  throw Error(std::format("the log has the models {} and {}; choose one with --from-model",
                          quote(first), quote(event.model)));
}

}  // namespace

LogCounts study_log(const LogFile& file, const Limits& limits, Model& model, Learning learning,
                    const std::function<void(const Review&)>& on_review) {
  const auto log = open_log(file, limits, !model.definition()->actions.empty());
  Student student(model);
  ProgressBar progress;
  LogCounts counts;
  std::string first_model;
  for (LoggedEvent event; log->next(event);) {
    try {
      if (!is_selected(event, file.model, first_model)) continue;
      if (!event.reward) {
        ++counts.left_out;
        continue;
      }
      on_review(student.review(event, *event.reward, counts.events++));
      student.learn(event, *event.reward, learning);
    } catch (const Error& error) {
      throw log->lines().error_at(event.line, error.what());
    }
    counts.pending += event.source == LoggedEvent::Source::pending ? 1 : 0;
    progress.update(counts.events, log->lines().progress());
  }
  if (counts.events > 0) return counts;
  throw log->lines().error_at(1, std::format("the log has no event{} with a reward",
                                             file.model.empty() ? "" : " of " + quote(file.model)));
}

}  // namespace fedbandit
