#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <fstream>
#include <set>

#include "common/net/http_access.h"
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

TEST_CASE("off loopback, each route takes only the tokens of its role") {
  CHECK_THROWS(Guard({}, false));
  CHECK_THROWS(Guard({"same", "same"}, false));
  const Guard guard({"client", "admin"}, false);
  const auto status = [&](Role role, const std::string& fields) {
    HttpParser parser(HttpParser::Kind::requests);
    parser.read_head("GET / HTTP/1.1\r\nHost: anywhere\r\n" + fields + "\r\n\r\n");
    const auto refusal =
        check_access(parser.head(), {.role = role, .token_header = "Api-Key"}, guard, "");
    return refusal ? static_cast<int>(refusal->code) : 200;
  };
  CHECK(status(Role::open, "X: y") == 200);
  CHECK(status(Role::client, "X: y") == 401);
  CHECK(status(Role::client, "Authorization: Bearer") == 401);
  CHECK(status(Role::client, "Authorization: Bearer clien") == 401);
  CHECK(status(Role::client, "Authorization: Basic client") == 401);
  CHECK(status(Role::client, "authorization: bearer client") == 200);
  CHECK(status(Role::client, "API-Key: client") == 200);
  CHECK(status(Role::client, "Authorization: Bearer admin") == 200);
  CHECK(status(Role::admin, "Authorization: Bearer client") == 403);
  CHECK(status(Role::admin, "Authorization: Bearer admin") == 200);
  CHECK(Guard({.admin = "admin"}, false).check("", Role::client));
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
