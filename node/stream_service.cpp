#include "node/stream_service.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>

#include "common/wire/request_codec.h"
#include "common/wire/stream.capnp.h"

namespace fedbandit {
namespace {

struct StreamPort {
  Dispatcher& dispatcher;
  const Node& node;
  Guard guard;
  MessageWriter writer;

  void write_refusal(const Refusal& refusal, std::string& frames) {
    writer.append<wire::Answer>(frames, [&](wire::Answer::Builder out) {
      auto problem = out.initError();
      problem.setStatus(std::to_underlying(refusal.code));
      problem.setMessage(as_text(refusal.message));
    });
  }

  void write_answer(const Call& call, std::string& frames) {
    if (call.refusal) return write_refusal(*call.refusal, frames);
    writer.append<wire::Answer>(frames, [&](wire::Answer::Builder out) {
      if (call.kind == Call::Kind::none) return welcome(call.model, out.initWelcome());
      if (call.kind != Call::Kind::decide)
        return call.duplicate ? out.setDuplicate() : out.setApplied();
      auto decided = out.initDecided();
      decided.setId(as_text(call.request.id));
      decided.setAction(as_text(call.action()));
      decided.setProbability(call.decision.probability);
      decided.setExpiresAt(call.expires_at.time_since_epoch().count());
    });
  }

  void welcome(std::string_view model, wire::Welcome::Builder out) const {
    out.setNode(as_text(node.settings().name));
    const LocalModel* local = node.replica().models().find(model);
    if (local == nullptr) return;
    out.setFullFeedback(local->definition()->full_feedback);
    std::vector<std::string> ids;
    for (const Action& action : local->definition()->actions) ids.push_back(action.id);
    encode_texts(ids, out.initActions(length_of(ids)));
  }
};

// Puts one connection's answers back in order: a later run may be durable before an earlier one.
class AnswerQueue : public std::enable_shared_from_this<AnswerQueue> {
 public:
  AnswerQueue(StreamPort& port, std::shared_ptr<FramePeer> peer)
      : port_(port), peer_(std::move(peer)) {}

  // The decisions before the first reward need not wait for its sync.
  void add(std::span<const Call> calls) {
    const auto reward = std::ranges::find(calls, Call::Kind::reward, &Call::kind);
    add_run({calls.begin(), reward});
    add_run({reward, calls.end()});
  }

 private:
  struct Run {
    std::size_t count = 0;
    std::string frames;
    bool ready = false;
  };

  void add_run(std::span<const Call> calls) {
    constexpr std::size_t kUsualBytes = 96;
    if (calls.empty()) return;
    Run& run = runs_.emplace_back(Run{.count = calls.size()});
    run.frames.reserve(calls.size() * kUsualBytes);
    for (const Call& call : calls) port_.write_answer(call, run.frames);
    port_.dispatcher.release(
        calls, [self = shared_from_this(), &run](const auto& fault) { self->send(run, fault); });
  }

  void send(Run& run, const Committer::Fault& fault) {
    run.ready = true;
    if (fault) {
      run.frames.clear();
      for (std::size_t i = 0; i < run.count; ++i) port_.write_refusal(*fault, run.frames);
    }
    for (; !runs_.empty() && runs_.front().ready; runs_.pop_front()) {
      peer_->answer(runs_.front().frames, runs_.front().count);
    }
  }

  StreamPort& port_;
  std::shared_ptr<FramePeer> peer_;
  std::deque<Run> runs_;
};

class StreamHandler final : public FrameHandler {
 public:
  StreamHandler(StreamPort& port, const std::shared_ptr<FramePeer>& peer)
      : port_(port),
        peer_(peer),
        answers_(std::make_shared<AnswerQueue>(port, peer)),
        trusted_(!port.guard.clients_need_token()) {}

  void on_frames(std::span<const Frame> frames) override {
    while (!frames.empty()) {
      const auto run = frames.first(std::min(frames.size(), Dispatcher::kLargestRun));
      std::size_t bytes = 0;
      for (const Frame& frame : run) bytes = std::max(bytes, frame.size_bytes());
      const std::span<Call> calls = port_.dispatcher.reserve(run.size(), bytes);
      for (std::size_t i = 0; i < run.size(); ++i) read_frame(run[i], calls[i]);
      enqueue();
      frames = frames.subspan(run.size());
    }
  }

  void on_refused_frame(const Refusal& refusal) override {
    Call& call = port_.dispatcher.reserve(1, 0).front();
    call.begin(Call::Kind::none, "");
    call.refusal = refusal;
    enqueue();
  }

 private:
  void enqueue() {
    port_.dispatcher.enqueue([answers = answers_](auto calls) { answers->add(calls); });
  }

  void read_frame(Frame frame, Call& call) {
    try {
      read_message<wire::Call>(bytes_of(frame), [&](auto in) { read_call(in, call); });
    } catch (const Error& error) {
      call.refusal = error.refusal();
      if (!trusted_) peer_->finish();
    }
  }

  void read_call(wire::Call::Reader in, Call& call) {
    const std::string_view named = view_of(in.getModel());
    const std::string_view model = named.empty() ? "default" : named;
    if (in.isHello()) {
      call.begin(Call::Kind::none, model);
      return greet(view_of(in.getHello().getToken()), model);
    }
    if (!trusted_) throw Error(Code::unauthorized, "this port needs a token: send a Hello first");
    if (in.isDecide()) {
      call.begin(Call::Kind::decide, model);
      return decode(in.getDecide(), call.request, port_.node.settings().limits.actions);
    }
    if (!in.isReward()) throw Error(Code::unsupported, "this node does not know that kind of call");
    const auto reward = in.getReward();
    call.begin(Call::Kind::reward, model);
    call.request.id = view_of(reward.getId());
    decode(reward.getFeedback(), call.feedback);
  }

  void greet(std::string_view token, std::string_view model) {
    if (const auto refusal = port_.guard.check(token, Role::client)) {
      throw Error(refusal->code, refusal->message);
    }
    trusted_ = true;
    peer_->trust();
    if (port_.node.replica().models().find(model) == nullptr) throw no_such_model(model);
  }

  StreamPort& port_;
  std::shared_ptr<FramePeer> peer_;
  std::shared_ptr<AnswerQueue> answers_;
  bool trusted_;
};

}  // namespace

MakeFrameHandler stream_handlers(Dispatcher& dispatcher, const Node& node,
                                 const PortSettings& port) {
  const auto shared = std::make_shared<StreamPort>(
      StreamPort{dispatcher, node, Guard(port.credentials, is_loopback(port.address)), {}});
  return [shared](const std::shared_ptr<FramePeer>& peer) {
    return std::make_unique<StreamHandler>(*shared, peer);
  };
}

}  // namespace fedbandit
