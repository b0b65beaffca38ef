#include "cli/stream/stream_client.h"

#include <algorithm>
#include <format>

#include "common/net/frame_client.h"
#include "common/wire/message.h"
#include "common/wire/request_codec.h"
#include "common/wire/stream.capnp.h"

namespace fedbandit {
namespace {

StreamAnswer decode_answer(wire::Answer::Reader in) {
  if (in.isDecided()) {
    const auto decided = in.getDecided();
    return Decided{view_of(decided.getId()), view_of(decided.getAction()), decided.getProbability(),
                   WallTime{Duration{decided.getExpiresAt()}}};
  }
  if (in.isApplied() || in.isDuplicate()) return Acknowledged{in.isDuplicate()};
  if (!in.isError()) throw Error("it gave an answer of an unknown kind");
  const auto problem = in.getError();
  return Refusal{static_cast<Code>(problem.getStatus()),
                 std::string{view_of(problem.getMessage())}};
}

Welcome decode_welcome(wire::Answer::Reader in) {
  if (in.isError()) throw Error(std::string{view_of(in.getError().getMessage())});
  if (!in.isWelcome()) throw Error("it did not answer as a node does");
  const auto reader = in.getWelcome();
  Welcome welcome{std::string{view_of(reader.getNode())}, reader.getFullFeedback()};
  for (const auto id : reader.getActions()) welcome.actions.emplace_back().set_id(view_of(id));
  return welcome;
}

}  // namespace

template <class Fill>
void StreamClient::call(Fill fill) {
  frame_.clear();
  writer_->append<wire::Call>(frame_, [&](wire::Call::Builder out) {
    out.setModel(as_text(model_));
    fill(out);
  });
  connection_->send(frame_);
}

StreamClient::StreamClient(EventLoop& loop, Address address, const ClientSettings& settings,
                           std::string model, Callbacks callbacks)
    : address_(std::move(address)),
      model_(std::move(model)),
      callbacks_(std::move(callbacks)),
      writer_(std::make_unique<MessageWriter>()) {
  const std::optional<TlsContext> tls = TlsContext::for_client(settings.tls);
  connection_ = std::make_shared<FrameClient>(
      loop, settings.patience, Limits{}.request_bytes,
      FrameClient::Callbacks{
          .on_answers = [this](std::span<const Frame> frames) { on_answers(frames); },
          .on_lost =
              [this](const std::string& reason) {
                const bool mute = !welcome_ && connection_->opened();
                lose(mute ? reason + "; is it a node's --listen, and does it need --tls?" : reason);
              }});
  connection_->connect(address_, tls ? &*tls : nullptr, address_.host);
  call([&](wire::Call::Builder out) { out.initHello().setToken(as_text(settings.token)); });
}

StreamClient::~StreamClient() { connection_->abandon(); }

void StreamClient::decide(const Request& request, std::uint64_t tag) {
  tags_.push_back(tag);
  call([&](wire::Call::Builder out) { encode(request, out.initDecide()); });
}

void StreamClient::reward(std::string_view id, const Feedback& feedback, std::uint64_t tag) {
  tags_.push_back(tag);
  call([&](wire::Call::Builder out) {
    auto reward = out.initReward();
    std::ranges::copy(id, reward.initId(length_of(id)).begin());
    encode(feedback, reward.initFeedback());
  });
}

void StreamClient::on_answers(std::span<const Frame> frames) {
  try {
    for (const Frame frame : frames) read_answer(frame);
  } catch (const Error& error) {
    lose(std::format("{}: {}", address_.text(), error.what()));
  }
}

void StreamClient::read_answer(Frame frame) {
  if (!welcome_) {
    welcome_ = read_message<wire::Answer>(bytes_of(frame), decode_welcome);
    return callbacks_.on_welcome();
  }
  const std::uint64_t tag = tags_.front();
  tags_.pop_front();
  read_message<wire::Answer>(bytes_of(frame), [&](wire::Answer::Reader in) {
    callbacks_.on_answer(tag, decode_answer(in));
  });
}

void StreamClient::lose(const std::string& reason) {
  lost_ = true;
  connection_->abandon();
  callbacks_.on_lost(reason);
}

}  // namespace fedbandit
