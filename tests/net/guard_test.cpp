#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <set>

#include "common/net/http_access.h"
#include "common/net/local_servers.h"
#include "tests/net/harness.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
namespace fs = std::filesystem;

TEST_CASE("addresses are read strictly and written back alike") {
  for (const char* text : {"127.0.0.1:0", "[::1]:65535", "node-1.example:7400"}) {
    CHECK(Address::parse(text).text() == text);
  }
  for (const char* text : {"", "7400", ":7400", "host:", "host:65536", "host:-1", "host:1x",
                           "::1:80", "http://host:80"}) {
    CHECK_THROWS_WITH(Address::parse(text), ContainsSubstring("host:port"));
  }
  CHECK(is_loopback({"localhost", 0}));
  CHECK(is_loopback({"::1", 0}));
  CHECK_FALSE(is_loopback({"0.0.0.0", 0}));
  CHECK_FALSE(is_loopback({"::", 0}));
}

struct Port {
  explicit Port(bool loopback) : guard(credentials, loopback) {}

  [[nodiscard]] int status(Role role, const std::string& fields) const {
    HttpParser parser(HttpParser::Kind::requests);
    parser.read_head("GET / HTTP/1.1\r\n" + fields + "\r\n\r\n");
    const auto refusal =
        check_access(parser.head(), {.role = role, .token_header = "Api-Key"}, guard, "");
    return refusal ? std::to_underlying(refusal->code) : 200;
  }

  std::shared_ptr<Credentials> credentials =
      std::make_shared<Credentials>(Credentials{{"client", "next"}, {"admin"}});
  Guard guard;
};

TEST_CASE("off loopback, or once a client token is given, a client needs one") {
  const bool loopback = GENERATE(false, true);
  const Port port(loopback);
  port.credentials->trusts_loopback = !loopback;
  CHECK(port.status(Role::open, "Host: anywhere") == 200);
  CHECK(port.status(Role::client, "Host: localhost") == 401);
  CHECK(port.status(Role::client, "Authorization: Bearer") == 401);
  CHECK(port.status(Role::client, "Authorization: Bearer clien") == 401);
  CHECK(port.status(Role::client, "Authorization: Basic client") == 401);
  CHECK(port.status(Role::client, "authorization: bearer client") == 200);
  CHECK(port.status(Role::client, "API-Key: client") == 200);
  CHECK(port.status(Role::client, "Authorization: Bearer next") == 200);
  CHECK(port.status(Role::client, "Authorization: Bearer admin") == 200);
  port.credentials->client_tokens.clear();
  CHECK(port.status(Role::client, "Authorization: Bearer client") == 401);
  CHECK(port.status(Role::client, "API-Key:") == 401);
}

TEST_CASE("an admin needs the admin token on every address") {
  const Port port(GENERATE(false, true));
  CHECK(port.status(Role::admin, "Host: 127.0.0.1:7481") == 401);
  CHECK(port.status(Role::admin, "Authorization: Bearer wrong") == 401);
  CHECK(port.status(Role::admin, "Authorization: Bearer client") == 403);
  CHECK(port.status(Role::admin, "Authorization: Bearer admin") == 200);
}

TEST_CASE("on loopback, only a valid token may name another Host") {
  const Port port(true);
  CHECK(port.status(Role::client, "Host: localhost") == 200);
  CHECK(port.status(Role::client, "Host: localhost\r\nAPI-Key: any") == 200);
  CHECK(port.status(Role::open, "Host: shop.example") == 200);
  CHECK(port.status(Role::client, "Host: shop.example") == 403);
  CHECK(port.status(Role::client, "Host: shop.example\r\nAPI-Key: any") == 403);
  CHECK(port.status(Role::client, "Host: shop.example\r\nAPI-Key: client") == 200);
  CHECK(port.status(Role::admin, "Host: shop.example\r\nAPI-Key: admin") == 200);
}

TEST_CASE("a local server is found only at its own addresses, and only while it lives") {
  const TemporaryFolder folder;
  setenv("XDG_STATE_HOME", (folder / "state").c_str(), 1);
  const auto found = [](const char* address) {
    const auto server = find_local_server(Address::parse(address));
    return server ? server->address.text() : "none";
  };
  {
    const LocalServerRecord on_loopback({{"127.0.0.1", 1}, true, "/a \"quoted\" folder/token"});
    const LocalServerRecord on_version_4({{"0.0.0.0", 2}, false, "token"});
    const LocalServerRecord everywhere({{"::", 3}, false, "token"});
    CHECK(found("localhost:1") == "127.0.0.1:1");
    CHECK(found("[::1]:1") == "none");
    CHECK(found("127.0.0.2:1") == "none");
    CHECK(found("127.0.0.2:2") == "127.0.0.2:2");
    CHECK(found("[::1]:2") == "none");
    CHECK(found("192.0.2.1:2") == "none");
    CHECK(found("127.0.0.1:3") == "127.0.0.1:3");
    CHECK(found("127.0.0.1:4") == "none");
    CHECK(find_local_server({"localhost", 1}).value().tls);
    CHECK(find_local_server({"localhost", 1}).value().token_file == "/a \"quoted\" folder/token");
    // What a killed server leaves behind.
    const fs::path file = *fs::directory_iterator(folder / "state/fedbandit");
    fs::copy_file(file, file.string() + "-dead");
  }
  for (const char* gone : {"127.0.0.1:1", "127.0.0.1:2", "127.0.0.1:3"})
    CHECK(found(gone) == "none");
  CHECK(fs::is_empty(folder / "state/fedbandit"));
}

TEST_CASE("racing creators of a secret agree on one, which only its owner can read") {
  const TemporaryFolder folder;
  const fs::path file = folder / "secrets/token";
  std::vector<std::string> secrets(8);
  {
    std::vector<std::jthread> racers;
    racers.reserve(secrets.size());
    for (std::string& secret : secrets)
      racers.emplace_back([&] { secret = load_or_create_secret(file); });
  }
  CHECK(std::set(secrets.begin(), secrets.end()) == std::set{load_secret(file)});
  CHECK(fs::status(file).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
}

TEST_CASE("a token file is trimmed, and refused if that leaves nothing") {
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(load_secret(folder / "token"), ContainsSubstring("No such file"));
  std::ofstream(folder / "token") << " abc\r\n";
  CHECK(load_or_create_secret(folder / "token") == "abc");
  CHECK(tokens_in("old \r\n\r\n new") == std::vector<std::string>{"old", "new"});
  std::ofstream(folder / "token") << "\n";
  CHECK_THROWS_WITH(load_or_create_secret(folder / "token"), ContainsSubstring("empty"));
}

TEST_CASE("deferred work follows what was ready, and a cancelled timer never runs") {
  EventLoop loop;
  std::string order;
  loop.post([&] { loop.defer([&] { order += "deferred "; }); });
  loop.post([&] { order += "ready "; });
  Timer first(loop);
  Timer cancelled(loop);
  first.start(0ms, [&] { order += "replaced "; });
  first.start(1ms, [&] {
    cancelled.cancel();
    first.start(1ms, [&] { loop.stop(); });
  });
  cancelled.start(1ms, [&] { order += "cancelled "; });
  std::this_thread::sleep_for(2ms);  // Both timers expire in the same turn.
  loop.run();
  CHECK(order == "ready deferred ");
}

}  // namespace
}  // namespace fedbandit
