#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "common/net/client_connection.h"
#include "common/net/frame.h"

namespace fedbandit {

// Sends frames without waiting, and reads one answer for each. Make it with std::make_shared. The
// callbacks' exceptions come out of EventLoop::run().
class FrameClient final : public ClientConnection {
 public:
  struct Callbacks {
    Task on_opened;                                          // Optional.
    std::function<void(std::span<const Frame>)> on_answers;  // They are valid only during the call.
    std::function<void(const std::string& reason)> on_lost;
  };

  FrameClient(EventLoop& loop, Duration patience, std::size_t most_bytes, Callbacks callbacks)
      : ClientConnection(loop, patience),
        most_bytes_(most_bytes),
        callbacks_(std::move(callbacks)) {}

  // One whole frame. Those of one turn of the loop go out in one write.
  void send(std::string_view frame);
  void set_most_bytes(std::size_t most_bytes) { most_bytes_ = most_bytes; }
  // Closes without calling on_lost.
  void abandon();

 private:
  void advance() override;
  [[nodiscard]] bool expects_answer() const override { return owed_ > 0; }
  void on_closed(const std::string& reason) override;

  std::size_t most_bytes_;
  Callbacks callbacks_;
  std::vector<Frame> answers_;
  std::size_t owed_ = 0;
  bool abandoned_ = false;
};

}  // namespace fedbandit
