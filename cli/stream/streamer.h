#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/events/event_source.h"
#include "cli/events/node_picker.h"
#include "cli/stream/stream_client.h"
#include "learner/request/query.h"

namespace fedbandit {

struct StreamSettings {
  std::vector<Address> nodes;
  ClientSettings client;
  std::string model = "default";
  std::uint64_t most_in_flight = 512;
};

// One line of the file, from being read to its last answer. It never moves, as the query points
// into the event.
struct StreamedEvent {
  Event event;
  Query query;  // This and the decision's fields are not set for a reward line.
  std::string id;
  std::string action;
  double probability = 0;
  WallTime expires_at;
  std::string_view node_name;
  std::optional<Error> rejection;  // Why no node took the reward.

  std::size_t node = 0;
  std::size_t nodes_asked = 0;
  bool done = false;
};

// Plays events against running nodes, and rewards each decision from its event.
class Streamer {
 public:
  struct Callbacks {
    // In the file's order, once any reward has been acknowledged.
    std::function<void(const StreamedEvent&)> on_done;
    // Everything that was read is done, and the next read may block.
    Task on_idle;
  };

  // Returns once every node has answered. Throws Error.
  explicit Streamer(const StreamSettings& settings);

  // On a fault it stops reading, rewards what was already decided, and throws Error.
  void play(EventSource& events, const Callbacks& callbacks);

 private:
  bool send_next();
  void send_event(StreamedEvent& streamed, std::uint64_t number);
  void send_reward_line(StreamedEvent& streamed, std::uint64_t number);
  void on_answer(std::uint64_t number, const StreamAnswer& answer);
  void on_decided(StreamedEvent& streamed, std::uint64_t number, const Decided& decided);
  void on_refused(StreamedEvent& streamed, std::uint64_t number, const Refusal& refusal);
  void fail(const Error& error);

  [[nodiscard]] bool has_room() const;
  void wait_for_answers();
  void wait_for_all();
  [[nodiscard]] std::uint16_t& likely_node_of(std::string_view id);

  std::uint64_t most_in_flight_;
  EventLoop loop_;
  std::vector<std::unique_ptr<StreamClient>> nodes_;
  NodePicker picker_;
  std::vector<std::uint16_t> likely_nodes_;

  EventSource* events_ = nullptr;
  const Callbacks* callbacks_ = nullptr;
  std::deque<std::unique_ptr<StreamedEvent>> open_;
  std::vector<std::unique_ptr<StreamedEvent>> spare_;
  std::uint64_t finished_ = 0;  // Also the number of the first open event.
  std::uint64_t undecided_ = 0;
  Feedback feedback_;
  std::optional<Error> failure_;
};

// The limits on what is read. A node enforces its own, which may be higher than the defaults.
constexpr Limits kStreamLimits{.request_bytes = std::size_t{256} << 20,
                               .nesting = 128,
                               .actions = 65'535,
                               .features = 32'000'000};

}  // namespace fedbandit
