// Frames of stream calls, merge requests and merge replies. The first byte says which.

#include "common/net/frame.h"
#include "common/wire/merge_codec.h"
#include "common/wire/message.h"
#include "common/wire/request_codec.h"
#include "common/wire/stream.capnp.h"
#include "learner/merge/ledger.h"
#include "learner/merge/replica.h"
#include "tests/fuzz/fuzzer.h"

namespace fedbandit::fuzz {
namespace {

struct Pair {
  Pair() {
    ledger.define(definitions().back());
    replica.start_run(1);
    replica.finish_merge(ledger.merge(replica.begin_merge(), "node", {}));
  }

  Model& model() { return *replica.find("quick"); }

  Ledger ledger{1, Duration(1000)};
  Replica replica;
};

void take_call(std::string_view frame) {
  Request request = plain_request();
  Feedback feedback{.reward = 1};
  read_message<wire::Call>(frame, [&](wire::Call::Reader call) {
    if (call.isDecide()) decode(call.getDecide(), request, Limits{}.actions);
    if (call.isReward()) decode(call.getReward().getFeedback(), feedback);
  });
  LocalStatistics statistics;
  Model model(definitions().front(), statistics);
  exercise(model, request, feedback);
}

void take_merge(std::string_view frame, bool is_reply) {
  MergeRequest request = is_reply ? MergeRequest{} : decode_merge_request(frame);
  MergeReply reply = is_reply ? decode_merge_reply(frame) : MergeReply{};
  Pair pair;
  const MergeRequest own = pair.replica.begin_merge();
  if (!is_reply) {
    encode(pair.ledger.merge(request, "other", {}));
    reply = pair.ledger.merge(own, "node", {});
  }
  reply.exchange = own.exchange;
  pair.replica.finish_merge(std::move(reply));
  for (auto& [name, local] : pair.replica.models()) exercise(*local.model, plain_request());
}

}  // namespace

std::vector<std::string> seeds() {
  Pair pair;
  exercise(pair.model(), plain_request());
  const MergeRequest request = pair.replica.begin_merge("node");
  MergeReply reply = pair.ledger.merge(request, "node", {});
  reply.changes = pair.ledger.changes_since(0);
  const std::string decide =
      write_message<wire::Call>([](auto call) { encode(plain_request(), call.initDecide()); });
  const std::string reward = write_message<wire::Call>(
      [](auto call) { encode(Feedback{.reward = 1}, call.initReward().initFeedback()); });
  return {"c" + decide + reward, "m" + encode(request), "r" + encode(reply)};
}

void consume(std::string_view input) {
  std::vector<Word> words((input.size() - 1) / sizeof(Word));
  input.copy(reinterpret_cast<char*>(words.data()), words.size() * sizeof(Word), 1);
  std::vector<Frame> frames;
  split_frames(words, Limits{}.request_bytes, 4, frames);
  for (const Frame frame : frames) {
    input[0] == 'c' ? take_call(bytes_of(frame)) : take_merge(bytes_of(frame), input[0] == 'r');
  }
}

}  // namespace fedbandit::fuzz
