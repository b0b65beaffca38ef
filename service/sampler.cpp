#include "service/sampler.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

constexpr Duration kShortestRest = std::chrono::seconds(1);
constexpr int kRestPerWork = 100;
constexpr std::size_t kSampledExperts = 8;

// Unlike the time of day, it does not count the turns of other processes.
std::chrono::nanoseconds thread_time() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

std::string figures_of(const ModelSummary& summary) {
  std::string figures;
  JsonWriter json(figures);
  json.begin_object().field("decisions", summary.decisions).field("outcomes", summary.outcomes);
  json.field("mean_reward", summary.mean_reward).key("experts").begin_array();
  for (const ExpertSummary& expert : summary.experts) {
    json.begin_object().field("name", expert.name);
    json.field("weight", static_cast<float>(expert.weight)).end_object();
  }
  json.end_array().end_object();
  return figures;
}

}  // namespace

Sampler::Sampler(Server& server, const ModelHost& host)
    : server_(server), host_(host), history_(*server.store), timer_(server.loop) {
  timer_.start({}, [this] { begin_round(); });
}

void Sampler::begin_round() {
  last_round_time_ = std::exchange(round_time_, Now::read().wall);
  if (host_.revision() != sampled_revision_ && !server_.committer.fault()) {
    sampled_revision_ = host_.revision();
    for (const auto& [name, local] : host_.models()) unsampled_.push_back(name);
    for (const std::string& name : history_.models()) {
      if (host_.models().find(name) != nullptr) continue;
      history_.forget(name, batch_);
      incarnations_.erase(name);
    }
  }
  continue_round();
}

void Sampler::continue_round() {
  if (unsampled_.empty()) {
    if (!batch_.empty()) server_.committer.submit(std::exchange(batch_, {}));
    const auto rest = std::chrono::floor<Duration>(kRestPerWork * std::exchange(spent_, {}));
    return timer_.start(std::max(rest, kShortestRest), [this] { begin_round(); });
  }
  const auto started = thread_time();
  const std::string& name = unsampled_.back();
  if (const LocalModel* local = host_.models().find(name)) sample(name, *local);
  unsampled_.pop_back();
  spent_ += thread_time() - started;
  timer_.start({}, [this] { continue_round(); });
}

void Sampler::sample(const std::string& name, const LocalModel& local) {
  const ModelSummary summary = local.model->summary(kSampledExperts);
  std::uint64_t& incarnation = incarnations_.try_emplace(name, local.incarnation).first->second;
  history_.record(
      name,
      {.time = round_time_,
       .last_look = last_round_time_,
       .started_over = std::exchange(incarnation, local.incarnation) != local.incarnation,
       .decisions = summary.decisions,
       .figures = figures_of(summary)},
      batch_);
}

}  // namespace fedbandit
