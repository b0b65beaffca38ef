#include "common/net/frame_client.h"

#include <format>
#include <utility>

namespace fedbandit {

void FrameClient::send(std::string_view frame) {
  output().append(frame);
  ++owed_;
  watch();
  wake();
}

void FrameClient::abandon() {
  abandoned_ = true;
  close();
}

void FrameClient::advance() {
  if (callbacks_.on_opened) std::exchange(callbacks_.on_opened, nullptr)();
  if (closed()) return;
  answers_.clear();
  const Split split = split_frames(input().words(), most_bytes_, owed_, answers_);
  input().consume(split.words * sizeof(Word));
  owed_ -= answers_.size();
  const bool unasked = owed_ == 0 && has_input();
  if (!answers_.empty()) callbacks_.on_answers(answers_);

  const auto fail = [this](std::string_view what) {
    close(std::format("{} {}", socket().peer().text(), what));
  };
  if (split.refusal && split.refusal->code == Code::too_large) {
    fail("sent too much: " + split.refusal->message);
  } else if (split.refusal || unasked) {
    fail("speaks another protocol: give the address of its --listen, not its --http");
  } else if (input_ended()) {
    fail("closed the connection");
  }
}

void FrameClient::on_closed(const std::string& reason) {
  if (!abandoned_) callbacks_.on_lost(reason);
}

}  // namespace fedbandit
