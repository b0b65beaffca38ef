#pragma once

#include <memory>
#include <vector>

#include "common/net/frame_server.h"
#include "common/net/session.h"

namespace fedbandit {

struct FrameRules {
  std::size_t most_bytes;  // Of one frame from a trusted peer.
  std::size_t most_owed;   // Answers, before reading stops.
};

class FrameSession final : public Session, public FramePeer {
 public:
  FrameSession(EventLoop& loop, std::unique_ptr<Socket> socket, FrameRules rules);

  void set_handler(std::unique_ptr<FrameHandler> handler) { handler_ = std::move(handler); }

  void answer(std::string_view frames, std::size_t count) override;
  void trust() override { set_trusted(); }
  void finish() override { Session::finish(); }

  [[nodiscard]] bool owes_answer() const override { return owed_ > 0; }

 private:
  void serve() override;
  [[nodiscard]] bool can_take_input() const override;
  [[nodiscard]] bool is_mid_request() const override { return has_input(); }
  [[nodiscard]] bool must_earn_trust() const override { return true; }
  void on_closed(const std::string& reason) override;
  [[nodiscard]] FrameRules rules() const;

  FrameRules rules_;
  std::unique_ptr<FrameHandler> handler_;
  std::vector<Frame> frames_;
  std::size_t owed_ = 0;
};

}  // namespace fedbandit
