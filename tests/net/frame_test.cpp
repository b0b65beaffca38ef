#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <random>

#include "common/net/frame_client.h"
#include "common/net/frame_server.h"
#include "common/net/link_client.h"
#include "common/net/link_server.h"
#include "common/net/secrets.h"
#include "tests/net/harness.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

TEST_CASE("any prefix of a stream splits into exactly its whole frames") {
  std::mt19937 random{GENERATE(range(0U, 10U))};
  std::vector<Word> stream;
  std::vector<std::size_t> ends;
  while (ends.size() < 8) {
    std::vector<std::uint32_t> table{static_cast<std::uint32_t>(random() % 5)};
    std::size_t words = 0;
    while (table.size() < table[0] + 2) words += table.emplace_back(random() % 4);
    table.push_back(0);
    for (std::size_t i = 0; i + 1 < table.size(); i += 2)
      stream.push_back(table[i] | Word{table[i + 1]} << 32);
    stream.resize(stream.size() + words, ~Word{0});
    ends.push_back(stream.size());
  }
  for (std::size_t length = 0; length <= stream.size(); ++length) {
    std::vector<Frame> frames;
    const Split split = split_frames(Frame{stream}.first(length), 1024, 100, frames);
    const std::size_t whole = std::ranges::upper_bound(ends, length) - ends.begin();
    REQUIRE_FALSE(split.refusal);
    REQUIRE(frames.size() == whole);
    REQUIRE(split.words == (whole == 0 ? 0 : ends[whole - 1]));
  }
}

TEST_CASE("a frame is refused from its table alone") {
  const auto refusal_of = [](std::vector<Word> words) {
    std::vector<Frame> frames;
    return split_frames(words, 1024, 100, frames).refusal;
  };
  CHECK_FALSE(refusal_of({Word{127} << 32}));
  CHECK(refusal_of({Word{128} << 32}).value().code == Code::too_large);
  CHECK(refusal_of({Word{0xffffffff} << 32 | 1, 1}).value().code == Code::too_large);
  CHECK(refusal_of({0xffffffff}).value().code == Code::invalid);
}

// Echoes frames, at once or when released.
struct EchoPort {
  struct Handler : FrameHandler {
    explicit Handler(EchoPort& owner) : port(owner) {}
    void on_frames(std::span<const Frame> frames) override {
      for (const Frame frame : frames) port.owed.append(bytes_of(frame));
      port.owed_count += frames.size();
      if (!port.holding) port.release();
    }
    void on_refused_frame(const Refusal&) override { port.peer->answer("refused"); }
    EchoPort& port;
  };

  explicit EchoPort(bool hold)
      : holding(hold),
        server(loop, {.address = any_loopback_port(), .limits = {.request_bytes = 4096}},
               [this](std::shared_ptr<FramePeer> newcomer) {
                 peer = std::move(newcomer);
                 return std::make_unique<Handler>(*this);
               }) {}

  void release() {
    holding = false;
    peer->answer(std::exchange(owed, {}), std::exchange(owed_count, 0));
  }

  EventLoop loop;
  bool holding;
  std::string owed;
  std::size_t owed_count = 0;
  std::shared_ptr<FramePeer> peer;
  FrameServer server;
  RawClient client{server.address()};
  LoopThread thread{loop};
};

TEST_CASE("answers that are owed survive a half-close and a drain") {
  EchoPort port(true);
  const std::string frames = make_frame(1) + make_frame(2, 400);
  port.client.send(frames + make_frame(3).substr(0, 11));
  REQUIRE(port.thread.eventually([&] { return port.owed_count == 2; }));
  if (GENERATE(false, true)) {
    port.client.stop_sending();
  } else {
    port.thread.run([&] { port.server.drain([] {}); });
  }
  port.thread.run([&] { port.release(); });
  CHECK(port.client.read_to_end() == frames);
  CHECK(port.thread.eventually([&] { return port.server.connections() == 0; }));
  port.thread.run([&] { port.peer->answer("harmless"); });
}

TEST_CASE("a frame that is too large gets the last answer") {
  EchoPort port(false);
  port.client.send(make_frame(1) + make_frame(2, 100'000) + make_frame(3));
  CHECK(port.client.read_to_end() == make_frame(1) + "refused");
}

TEST_CASE("reading stops while answers are owed or unread, and loses nothing") {
  const std::string cause = GENERATE("owed", "unread");
  CAPTURE(cause);
  EchoPort port(cause == "owed");
  REQUIRE(port.thread.eventually([&] { return port.peer != nullptr; }));
  constexpr std::size_t kFlood = 200'000'000;
  const std::string frame = make_frame(7, 63);
  const std::size_t sent = port.client.flood(frame, kFlood);
  REQUIRE(sent < kFlood);
  port.client.stop_sending();
  port.thread.run([&] { port.release(); });
  CHECK(port.client.read_to_end().size() == sent / frame.size() * frame.size());
}

// A coordinator that echoes, and that enrols whoever knows the secret.
struct Link {
  Link() { start("coordinator-key"); }

  void start(std::string_view key_file, const std::string& secret = "secret") {
    const Address address = server ? server->address() : any_loopback_port();
    identity = Identity::load_or_create(folder / key_file);
    server.emplace(loop, LinkServerSettings{
                             .address = address,
                             .identity = identity,
                             .join_secret = secret,
                             .admit = [this](const LinkPeer& peer) -> std::optional<Refusal> {
                               ++admissions;
                               if (peer.knows_join_secret) member = peer.fingerprint;
                               if (peer.fingerprint == member) return std::nullopt;
                               return Refusal{Code::forbidden, "not a member"};
                             },
                             .on_request =
                                 [this](const LinkPeer&, Frame request, const LinkReply& reply) {
                                   if (!mute) reply(bytes_of(request));
                                 }});
    restart_node();
  }

  void restart_node(Duration patience = 30s) {
    client.emplace(loop, LinkClientSettings{{"localhost", server->address().port},
                                            node,
                                            folder / "token",
                                            folder / "pin",
                                            {},
                                            patience});
  }

  void give_token(const std::string& token) const { replace_secret(folder / "token", token); }

  // "echoed", or why not.
  std::string exchange(const std::string& frame = make_frame(1)) {
    std::string result;
    client->exchange(frame, [&](const LinkOutcome& outcome) {
      result = !outcome                      ? outcome.error().message
               : bytes_of(*outcome) == frame ? "echoed"
                                             : "garbled";
      loop.stop();
    });
    loop.run();
    return result;
  }

  TemporaryFolder folder;
  Identity node = Identity::load_or_create(folder / "node-key");
  Identity identity;
  std::string member;
  int admissions = 0;
  bool mute = false;
  EventLoop loop;
  std::optional<LinkServer> server;
  std::optional<LinkClient> client;
};

TEST_CASE("a node joins once its token appears, and then needs only its key") {
  Link link;
  CHECK_THAT(link.exchange(), ContainsSubstring("no join token"));
  link.give_token(
      JoinToken{GENERATE(false, true) ? link.identity.fingerprint : "", "secret"}.text());
  CHECK(link.exchange() == "echoed");
  CHECK(link.exchange(make_frame(2, 3'000'000)) == "echoed");
  CHECK(link.member == link.node.fingerprint);
  CHECK(link.admissions == 1);

  link.server->set_join_secret("rotated");
  link.restart_node();
  CHECK(link.exchange() == "echoed");
  std::filesystem::remove(link.folder / "token");
  link.restart_node();
  CHECK(link.exchange() == "echoed");

  link.member.clear();
  link.server->disconnect(link.node.fingerprint);
  CHECK(link.exchange() != "echoed");
  CHECK(link.exchange() == "not a member");
}

TEST_CASE("a wrong secret enrols nobody and pins nothing") {
  Link link;
  link.give_token(JoinToken{link.identity.fingerprint, "guess"}.text());
  CHECK(link.exchange() == "not a member");
  link.give_token("guess");
  link.member = link.node.fingerprint;  // An impostor would let anyone in.
  CHECK_THAT(link.exchange(), ContainsSubstring("does not know the join token"));
  CHECK_FALSE(std::filesystem::exists(link.folder / "pin"));
}

TEST_CASE("a coordinator with another key is told nothing, even if it knows the secret") {
  Link link;
  link.give_token(
      JoinToken{GENERATE(false, true) ? link.identity.fingerprint : "", "secret"}.text());
  REQUIRE(link.exchange() == "echoed");
  link.start("other-key");
  CHECK_THAT(link.exchange(), ContainsSubstring("not the pinned"));
  CHECK(link.admissions == 1);
  link.give_token(JoinToken{link.identity.fingerprint, "secret"}.text());
  CHECK(link.exchange() == "echoed");
}

TEST_CASE("a stranger on the link may not send a large frame") {
  Link link;
  const auto stranger = std::make_shared<FrameClient>(
      link.loop, 30s, 1024, FrameClient::Callbacks{.on_lost = [&](const std::string& reason) {
        CHECK_THAT(reason, ContainsSubstring("closed the connection"));
        link.loop.stop();
      }});
  const TlsContext tls = TlsContext::for_link(link.node);
  stranger->connect(link.server->address(), &tls, {});
  stranger->send(make_frame(0, 2000));
  link.loop.run();
  CHECK(link.admissions == 0);
}

TEST_CASE("an exchange with a silent coordinator fails") {
  Link link;
  link.give_token("secret");
  link.mute = true;
  link.restart_node(200ms);
  CHECK_THAT(link.exchange(), ContainsSubstring("has not answered"));
  link.mute = false;
  link.restart_node();
  CHECK(link.exchange() == "echoed");
}

}  // namespace
}  // namespace fedbandit
