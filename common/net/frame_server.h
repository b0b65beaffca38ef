#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "common/net/event_loop.h"
#include "common/net/frame.h"
#include "common/net/port.h"

namespace fedbandit {

// One client of a frame server. Every frame that it sends is owed exactly one answer. Reading stops
// while thousands of answers are owed, or while the client does not read them. Anything may keep
// this object; once the client has left, calls do nothing.
class FramePeer {
 public:
  virtual ~FramePeer() = default;

  // `frames` holds `count` whole answers, and is copied. Those of one turn of the loop go out in
  // one write. The handler is never called from in here.
  virtual void answer(std::string_view frames, std::size_t count = 1) = 0;
  // Says that the client has shown its token. Until then, on a port that needs one, its frames are
  // small, are handed over one at a time, and must come soon.
  virtual void trust() = 0;
  // Hands over no more frames, and closes when the answers that are owed have been delivered.
  virtual void finish() = 0;
};

// Serves one connection, and is destroyed when that closes. An exception closes it.
class FrameHandler {
 public:
  virtual ~FrameHandler() = default;

  // The whole frames that have arrived. They are valid only during the call.
  virtual void on_frames(std::span<const Frame> frames) = 0;
  // The next frame is malformed or too large. It is owed an answer too, which will be the last.
  virtual void on_refused_frame(const Refusal& refusal) = 0;
};

using MakeFrameHandler = std::function<std::unique_ptr<FrameHandler>(std::shared_ptr<FramePeer>)>;

// Frames of up to `limits.request_bytes`. A client that closes its sending half still gets its
// answers.
class FrameServer {
 public:
  // Listens at once, or throws Error.
  FrameServer(EventLoop& loop, const PortSettings& settings, MakeFrameHandler make_handler);
  ~FrameServer();

  // With the real port.
  [[nodiscard]] Address address() const;
  [[nodiscard]] std::size_t connections() const;
  // Stops accepting, delivers the answers that are owed, then calls `done`. Gives up on them
  // after a few seconds.
  void drain(Task done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedbandit
