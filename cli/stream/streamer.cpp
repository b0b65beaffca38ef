#include "cli/stream/streamer.h"

#include <algorithm>
#include <format>

#include "cli/events/offered_rewards.h"

namespace fedbandit {
namespace {

// A decision cannot learn from those in flight with it, so they stay a tiny share of the past.
constexpr std::uint64_t kEventsForEachInFlight = 200;
// Events also stay open for their rewards' acknowledgements, and behind a slower node's events.
constexpr std::uint64_t kOpenForEachInFlight = 4;
constexpr std::size_t kRememberedIds = std::size_t{1} << 20;

}  // namespace

Streamer::Streamer(const StreamSettings& settings)
    : most_in_flight_(settings.most_in_flight), picker_(settings.nodes.size()) {
  const StreamClient::Callbacks callbacks{
      .on_welcome = [this] { loop_.stop(); },
      .on_answer = [this](std::uint64_t number,
                          const StreamAnswer& answer) { on_answer(number, answer); },
      .on_lost =
          [this](const std::string& reason) {
            fail(open_.empty() ? Error(reason)
                               : events_->error_at(open_.front()->event.line, reason));
          }};
  for (const Address& address : settings.nodes) {
    nodes_.push_back(
        std::make_unique<StreamClient>(loop_, address, settings.client, settings.model, callbacks));
  }
  wait_for_all();
  if (failure_) throw Error(*failure_);
}

void Streamer::play(EventSource& events, const Callbacks& callbacks) {
  events_ = &events;
  callbacks_ = &callbacks;
  do {
    if (events.may_wait()) {
      wait_for_all();
      callbacks.on_idle();
    }
    while (!failure_ && !has_room()) wait_for_answers();
  } while (!failure_ && send_next());
  // A decision left without its reward would be learnt as a failure.
  wait_for_all();
  if (failure_) throw Error(*failure_);
}

bool Streamer::has_room() const {
  const std::uint64_t in_flight = std::min(1 + finished_ / kEventsForEachInFlight, most_in_flight_);
  return undecided_ < in_flight && open_.size() < kOpenForEachInFlight * most_in_flight_;
}

void Streamer::wait_for_answers() {
  loop_.run();
  for (; !open_.empty() && open_.front()->done; open_.pop_front(), ++finished_) {
    callbacks_->on_done(*open_.front());
    spare_.push_back(std::move(open_.front()));
  }
}

void Streamer::wait_for_all() {
  while (std::ranges::any_of(nodes_, &StreamClient::is_waiting)) wait_for_answers();
}

bool Streamer::send_next() {
  if (spare_.empty()) spare_.push_back(std::make_unique<StreamedEvent>());
  StreamedEvent& streamed = *spare_.back();
  try {
    if (!events_->next(streamed.event)) return false;
    streamed.done = false;
    streamed.rejection.reset();
    streamed.nodes_asked = 0;
    const std::uint64_t number = finished_ + open_.size();
    if (streamed.event.kind == Event::Kind::feedback) {
      streamed.node = likely_node_of(streamed.event.request.id);
      send_reward_line(streamed, number);
    } else {
      send_event(streamed, number);
    }
  } catch (const Error& error) {
    failure_ = error;
    return false;
  }
  open_.push_back(std::move(spare_.back()));
  spare_.pop_back();
  return true;
}

void Streamer::send_event(StreamedEvent& streamed, std::uint64_t number) {
  const Event& event = streamed.event;
  streamed.node = picker_.pick(event.site);
  StreamClient& node = *nodes_[streamed.node];
  try {
    streamed.query.resolve(event.request, node.welcome()->actions, kStreamLimits);
  } catch (const Error& error) {
    const bool bare = event.kind == Event::Kind::unrewarded && event.request.actions.empty() &&
                      event.request.advice.empty();
    throw events_->error_at(
        event.line,
        std::format("{}{}", error.what(), bare ? ", or pass --label COLUMN for CSV" : ""));
  }
  node.decide(event.request, number);
  ++undecided_;
}

void Streamer::send_reward_line(StreamedEvent& streamed, std::uint64_t number) {
  ++streamed.nodes_asked;
  nodes_[streamed.node]->reward(streamed.event.request.id, streamed.event.feedback, number);
}

// Only a hint, of a fixed size: the other nodes are asked if that one does not know the id.
std::uint16_t& Streamer::likely_node_of(std::string_view id) {
  likely_nodes_.resize(kRememberedIds);
  return likely_nodes_[hash(id) % kRememberedIds];
}

void Streamer::on_answer(std::uint64_t number, const StreamAnswer& answer) {
  loop_.stop();
  StreamedEvent& streamed = *open_[number - finished_];
  if (const auto* decided = std::get_if<Decided>(&answer))
    return on_decided(streamed, number, *decided);
  if (const auto* refusal = std::get_if<Refusal>(&answer))
    return on_refused(streamed, number, *refusal);
  streamed.rejection.reset();
  streamed.done = true;
}

void Streamer::on_decided(StreamedEvent& streamed, std::uint64_t number, const Decided& decided) {
  --undecided_;
  StreamClient& node = *nodes_[streamed.node];
  streamed.id = decided.id;
  streamed.action = decided.action;
  streamed.probability = decided.probability;
  streamed.expires_at = decided.expires_at;
  streamed.node_name = node.welcome()->node;
  if (streamed.event.kind == Event::Kind::unrewarded) {
    likely_node_of(decided.id) = static_cast<std::uint16_t>(streamed.node);
    streamed.done = true;
    return;
  }
  feedback_.kind = Feedback::Kind::reward;
  feedback_.reward = streamed.event.reward_of(decided.action);
  if (node.welcome()->full_feedback) reveal_every_reward(streamed.event, streamed.query, feedback_);
  node.reward(decided.id, feedback_, number);
}

void Streamer::on_refused(StreamedEvent& streamed, std::uint64_t number, const Refusal& refusal) {
  const Error error = events_->error_at(
      streamed.event.line,
      std::format("{}: {}", nodes_[streamed.node]->address().text(), refusal.message));
  const bool elsewhere = refusal.code == Code::not_found || refusal.code == Code::misdirected;
  // A stray reward line, a late reward or a restore is no reason to stop deciding.
  const bool stray = elsewhere && streamed.event.kind == Event::Kind::feedback;
  if (!stray && refusal.code != Code::gone) return fail(error);
  if (!streamed.rejection || refusal.code != Code::misdirected) streamed.rejection = error;
  streamed.done = !elsewhere || streamed.nodes_asked == nodes_.size();
  if (streamed.done) return;
  streamed.node = (streamed.node + 1) % nodes_.size();
  send_reward_line(streamed, number);
}

void Streamer::fail(const Error& error) {
  if (!failure_) failure_ = error;
  loop_.stop();
}

}  // namespace fedbandit
