#include "common/net/frame_session.h"

#include <algorithm>

namespace fedbandit {

FrameSession::FrameSession(EventLoop& loop, std::unique_ptr<Socket> socket, FrameRules rules)
    : Session(loop, std::move(socket)), rules_(rules) {
  // Peers that send one frame at a time gain nothing from long reads, and may be thousands.
  if (rules.most_owed == 1) input().set_roomy(std::size_t{16} << 10);
}

FrameRules FrameSession::rules() const {
  // Room for a token, and nothing with which a stranger could fill the memory.
  constexpr FrameRules kForStrangers{.most_bytes = 8192, .most_owed = 1};
  return trusted() ? rules_ : kForStrangers;
}

bool FrameSession::can_take_input() const { return owed_ < rules().most_owed && !congested(); }

void FrameSession::serve() {
  while (!finishing() && can_take_input()) {
    frames_.clear();
    const FrameRules now = rules();
    const Split split =
        split_frames(input().words(), now.most_bytes, now.most_owed - owed_, frames_);
    if (frames_.empty()) {
      if (!split.refusal) return;
      ++owed_;
      finish();
      return handler_->on_refused_frame(*split.refusal);
    }
    owed_ += frames_.size();
    input().consume(split.words * sizeof(Word));
    handler_->on_frames(frames_);
  }
}

void FrameSession::answer(std::string_view frames, std::size_t count) {
  if (closed()) return;
  owed_ -= std::min(count, owed_);
  output().append(frames);
  wake();
}

void FrameSession::on_closed(const std::string& reason) {
  handler_.reset();
  Session::on_closed(reason);
}

}  // namespace fedbandit
