#pragma once

#include "common/wire/message.h"
#include "common/wire/request_codec.h"
#include "common/wire/stream.capnp.h"
#include "tests/benchmarks/load/protocol.h"

namespace fedbandit {

class StreamProtocol final : public Protocol {
 public:
  std::string decide_message(const Request& request, const std::string& model) override {
    return write_message<wire::Call>([&](wire::Call::Builder call) {
      call.setModel(as_text(model));
      encode(request, call.initDecide());
    });
  }

  std::size_t reply_size(std::string_view input) override {
    const std::size_t words = input.size() / sizeof(capnp::word);
    const std::size_t needed = capnp::expectedSizeInWordsFromPrefix(
        {reinterpret_cast<const capnp::word*>(input.data()), words});
    return needed <= words ? needed * sizeof(capnp::word) : 0;
  }

  double append_reward(const Question& question, std::string_view reply,
                       std::string& out) override {
    return read_message<wire::Answer>(reply, [&](wire::Answer::Reader answer) {
      expect(answer, wire::Answer::DECIDED);
      const wire::Decided::Reader decided = answer.getDecided();
      const double reward = question.event.reward_of(view_of(decided.getAction()));
      writer_.append<wire::Call>(out, [&](wire::Call::Builder call) {
        call.setModel(as_text(question.model));
        wire::Reward::Builder report = call.initReward();
        report.setId(decided.getId());
        report.initFeedback().setReward(reward);
      });
      return reward;
    });
  }

  void check_acknowledgement(std::string_view reply) override {
    read_message<wire::Answer>(
        reply, [](wire::Answer::Reader answer) { expect(answer, wire::Answer::APPLIED); });
  }

 private:
  static void expect(wire::Answer::Reader answer, wire::Answer::Which kind) {
    if (answer.isError()) throw Error(answer.getError().getMessage().cStr());
    if (answer.which() != kind) throw Error("the node gave the wrong kind of answer");
  }

  MessageWriter writer_;
};

}  // namespace fedbandit
