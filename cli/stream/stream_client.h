#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "common/net/event_loop.h"
#include "common/net/frame.h"
#include "common/net/port.h"
#include "learner/request/request.h"

namespace fedbandit {

class FrameClient;
class MessageWriter;

// What a node says of itself and of the model.
struct Welcome {
  std::string node;
  bool full_feedback = false;
  std::vector<Action> actions;  // Ids only.
};

// The texts are valid only during the callback.
struct Decided {
  std::string_view id;
  std::string_view action;
  double probability = 0;
  WallTime expires_at;
};

struct Acknowledged {
  bool duplicate = false;
};

using StreamAnswer = std::variant<Decided, Acknowledged, Refusal>;

// Calls one model on one node over the stream protocol, without waiting for the answers. They come
// in order, each with the tag of its call.
class StreamClient {
 public:
  struct Callbacks {
    Task on_welcome;
    std::function<void(std::uint64_t tag, const StreamAnswer& answer)> on_answer;
    // No more answers will come. The reason names the node's address.
    std::function<void(const std::string& reason)> on_lost;
  };

  // Starts to connect. Calls may be made at once.
  StreamClient(EventLoop& loop, Address address, const ClientSettings& settings, std::string model,
               Callbacks callbacks);
  ~StreamClient();

  void decide(const Request& request, std::uint64_t tag);
  void reward(std::string_view id, const Feedback& feedback, std::uint64_t tag);

  [[nodiscard]] const Address& address() const { return address_; }
  [[nodiscard]] const std::optional<Welcome>& welcome() const { return welcome_; }
  // Whether the welcome or any answer is still to come.
  [[nodiscard]] bool is_waiting() const { return !lost_ && (!welcome_ || !tags_.empty()); }

 private:
  template <class Fill>
  void call(Fill fill);
  void on_answers(std::span<const Frame> frames);
  void read_answer(Frame frame);
  void lose(const std::string& reason);

  Address address_;
  std::string model_;
  Callbacks callbacks_;
  std::unique_ptr<MessageWriter> writer_;
  std::shared_ptr<FrameClient> connection_;
  std::string frame_;
  std::deque<std::uint64_t> tags_;
  std::optional<Welcome> welcome_;
  bool lost_ = false;
};

}  // namespace fedbandit
