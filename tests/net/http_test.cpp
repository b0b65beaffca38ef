#include <sys/resource.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <list>

#include "common/net/http_client.h"
#include "common/net/http_server.h"
#include "tests/net/harness.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::EndsWith;
using Catch::Matchers::StartsWith;

constexpr std::size_t kPiece = 65536;
constexpr std::string_view kHealth = "GET /healthz HTTP/1.1\r\n\r\n";

std::string post(const std::string& target, const std::string& body,
                 const std::string& fields = "") {
  return "POST " + target + " HTTP/1.1\r\n" + fields +
         "Content-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

struct Site {
  explicit Site(PortSettings settings = {}, const TlsFiles& tls = {})
      : server(loop, on_loopback(std::move(settings), tls), routes()) {}

  static PortSettings on_loopback(PortSettings settings, const TlsFiles& tls) {
    settings.credentials =
        std::make_shared<Credentials>(Credentials{.tls = TlsContext::for_port(tls)});
    settings.address = any_loopback_port();
    return settings;
  }

  Router routes() {
    const auto echo = [this](HttpRequest& request, const Respond& respond) {
      ++echoes;
      respond.json(request.parameter("name") + request.query("q").value_or("") + request.body);
    };
    Router router;
    router.add(
        {"GET", "/healthz", Role::open, [](auto&, const Respond& respond) { respond.json("ok"); }});
    router.add({"POST", "/echo/{name}", Role::client, echo});
    router.add({"POST", "/upload/{name}", Role::client, echo, BodyLimit::upload_bytes});
    router.add({"POST", "/later", Role::client,
                [this](auto&, const Respond& respond) { held.push_back(respond); }});
    router.add({"GET", "/gone", Role::client,
                [](auto&, auto&) { throw Error(Code::gone, "too \"late\""); }});
    router.add({"GET", "/header", Role::client, [](HttpRequest& request, const Respond& respond) {
                  respond(HttpResponse{.headers = {{"X-Text", request.query("q").value()}}});
                }});
    router.add({"GET", "/export/{count}", Role::client,
                [this](HttpRequest& request, const Respond& respond) {
                  respond(HttpResponse{.source = [this, count = std::stoul(request.parameter(
                                                            "count"))](std::string& piece) {
                    if (count == 0) throw Error("the log is damaged");
                    piece.append(kPiece, 'x');
                    return ++pieces < count;
                  }});
                }});
    return router;
  }

  std::string ask(std::string_view request) const {
    RawClient client(address);
    client.send(request);
    return client.read_response();
  }

  std::size_t echoes = 0;
  std::size_t pieces = 0;
  std::vector<Respond> held;
  EventLoop loop;
  HttpServer server;
  Address address = server.address();
  LoopThread thread{loop};
};

TEST_CASE("routes get decoded parameters, and errors have one shape") {
  const Site site;
  CHECK_THAT(site.ask(post("/echo/a%2Fb+%zz?x&q=c+%64", "!")), EndsWith("\r\n\r\na/b+%zzc d!"));
  CHECK_THAT(site.ask(post("/echo/" + percent_encode("é ?/%"), "")), EndsWith("é ?/%"));
  CHECK_THAT(site.ask(post("/echo/a/b", "")), StartsWith("HTTP/1.1 404"));
  CHECK_THAT(site.ask(post("/healthz", "")),
             StartsWith("HTTP/1.1 405") && ContainsSubstring("Allow: GET"));
  CHECK_THAT(site.ask("GET /gone HTTP/1.1\r\n\r\n"),
             StartsWith("HTTP/1.1 410") &&
                 EndsWith(R"({"error":{"code":"gone","message":"too \"late\""}})"));
  CHECK_THAT(site.ask("GET /header HTTP/1.1\r\n\r\n"), StartsWith("HTTP/1.1 500"));
  CHECK_THAT(site.ask("GET /header?q=a%0D%0AB:c HTTP/1.1\r\n\r\n"),
             ContainsSubstring("X-Text: a  B:c\r\n"));
  CHECK_THAT(site.ask("\x16\x03\x01 hello\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  CHECK_THAT(site.ask(post("/echo/a", "", "Transfer-Encoding: gzip\r\n")),
             StartsWith("HTTP/1.1 501"));
}

TEST_CASE("pipelined requests are answered in order, past a late answer and a refusal") {
  Site site;
  RawClient client(site.address);
  client.send(post("/later", "") + post("/nowhere", "body") + "HEAD /healthz HTTP/1.1\r\n\r\n" +
              post("/echo/a", "b"));
  client.stop_sending();
  REQUIRE(site.thread.eventually([&] { return !site.held.empty(); }));
  site.thread.run([&] {
    site.held[0].json("first");
    site.held[0].json("ignored");
  });
  CHECK_THAT(client.read_response(), EndsWith("first"));
  CHECK_THAT(client.read_response(), StartsWith("HTTP/1.1 404"));
  CHECK_THAT(client.read_through("\r\n\r\n"), ContainsSubstring("Content-Length: 2"));
  CHECK_THAT(client.read_to_end(), StartsWith("HTTP/1.1 200") && EndsWith("\r\n\r\nab"));
}

TEST_CASE("a request means the same wherever it is cut") {
  Site site;
  RawClient client(site.address);
  const std::string request =
      "POST /echo/a HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n"
      "2\r\nbc\r\n1;x=y\r\nd\r\n0\r\nOrigin: trailer\r\n\r\n";
  for (std::size_t cut = 1; cut < request.size(); ++cut) {
    CAPTURE(cut);
    client.send(request.substr(0, cut));
    site.ask(kHealth);  // By now the server has read the first part.
    client.send(request.substr(cut));
    REQUIRE_THAT(client.read_response(), EndsWith("\r\n\r\nabcd"));
  }
}

TEST_CASE("a body over its route's limit is refused before it is read") {
  const Site site({.limits = {.request_bytes = 100, .upload_bytes = 1000}});
  const std::string expect = " HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 101\r\n\r\n";
  CHECK_THAT(site.ask("POST /echo/a" + expect),
             StartsWith("HTTP/1.1 413") && ContainsSubstring("request_bytes"));
  CHECK_THAT(site.ask(post("/echo/a", std::string(100, 'x'))), StartsWith("HTTP/1.1 200"));
  std::string upload;
  upload.resize(20'000'000, 'x');
  CHECK_THAT(site.ask(post("/upload/a", upload)), ContainsSubstring("upload_bytes"));
  CHECK_THAT(site.ask("POST /echo/a HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nfff\r\n" +
                      std::string(101, 'x')),
             StartsWith("HTTP/1.1 413"));
  CHECK_THAT(site.ask(post("/echo/a", "", "X: " + std::string(40'000, 'x') + "\r\n")),
             StartsWith("HTTP/1.1 413"));

  RawClient client(site.address);
  client.send("POST /upload/a" + expect);
  CHECK(client.read_response() == "HTTP/1.1 100 Continue\r\n\r\n");
  client.send(std::string(101, 'x'));
  CHECK_THAT(client.read_response(), StartsWith("HTTP/1.1 200"));
}

TEST_CASE("a page from another origin cannot drive a loopback port") {
  const Site site;
  const auto status = [&](const std::string& fields) {
    return site.ask(post("/echo/a", "{}", fields)).substr(9, 3);
  };
  CHECK(status("Host: 127.0.0.1:1\r\nContent-Type: application/x-www-form-urlencoded\r\n") ==
        "200");
  CHECK(status("Host: [::1]:1\r\n") == "200");
  CHECK(status(
            "Host: localhost:1\r\nOrigin: http://localhost:1\r\nSec-Fetch-Site: same-origin\r\n") ==
        "200");
  CHECK(status("Host: localhost:1\r\nOrigin: http://localhost:2\r\n") == "403");
  CHECK(status("Host: localhost:1\r\nORIGIN: null\r\n") == "403");
  CHECK(status("Host: localhost:1\r\nSec-Fetch-Site: cross-site\r\n") == "403");
  CHECK(status("Host: rebound.example:1\r\nOrigin: http://rebound.example:1\r\n") == "403");
  CHECK(status("Host: 127.0.0.1.example\r\n") == "403");
}

TEST_CASE("health answers amid idle, half-sent and never-reading connections") {
  constexpr std::size_t kLimit = 8;
  Site site({.limits = {.connections = kLimit}});
  RawClient waiting(site.address);
  waiting.send(post("/later", ""));
  REQUIRE(site.thread.eventually([&] { return !site.held.empty(); }));
  std::list<RawClient> crowd;
  for (int i = 0; i < 15; ++i) {
    crowd.emplace_back(site.address);
    crowd.emplace_back(site.address).send("POST /echo/a HTTP/1.1\r\nContent-Length: 9\r\n\r\nhalf");
    crowd.emplace_back(site.address).send("GET /export/1000000 HTTP/1.1\r\n\r\n");
    REQUIRE_THAT(site.ask(kHealth), EndsWith("ok"));
  }
  CHECK(site.thread.eventually([&] { return site.server.connections() <= kLimit; }));
  site.thread.run([&] { site.held[0].json("kept"); });
  CHECK_THAT(waiting.read_response(), EndsWith("kept"));
  crowd.clear();
  CHECK(site.thread.eventually([&] { return site.server.connections() == 1; }));
  CHECK(site.echoes == 0);
}

TEST_CASE("a server that runs out of descriptors makes room") {
  Site site;
  constexpr std::size_t kIdle = 4;
  std::list<RawClient> idle;
  while (idle.size() < kIdle) idle.emplace_back(site.address);
  REQUIRE(site.thread.eventually([&] { return site.server.connections() == kIdle; }));
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const int first_free = dup(0);
  close(first_free);
  const rlimit room_for_the_client{static_cast<rlim_t>(first_free) + 1, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &room_for_the_client);
  CHECK_THAT(site.ask(kHealth), EndsWith("ok"));
  setrlimit(RLIMIT_NOFILE, &usual);
}

TEST_CASE("stalled connections are closed and idle ones are kept") {
  Site site({.patience = 300ms});
  RawClient idle(site.address);
  RawClient half_sent(site.address);
  RawClient never_reading(site.address);
  half_sent.send("GET /hea");
  never_reading.send("GET /export/1000000 HTTP/1.1\r\n\r\n");
  CHECK(half_sent.read_to_end().empty());
  REQUIRE(site.thread.eventually([&] { return site.server.connections() == 1; }));
  CHECK(site.pieces < 1000);
  idle.send(kHealth);
  CHECK_THAT(idle.read_response(), EndsWith("ok"));
}

TEST_CASE("draining delivers the answers in flight and takes no more") {
  Site site;
  const RawClient idle(site.address);
  RawClient client(site.address);
  client.send(post("/later", "") + post("/echo/a", ""));
  REQUIRE(site.thread.eventually([&] { return !site.held.empty(); }));
  bool drained = false;
  site.thread.run([&] { site.server.drain([&] { drained = true; }); });
  CHECK_THROWS(RawClient(site.address));
  site.thread.run([&] { site.held[0].json(drained ? "too late" : "in time"); });
  CHECK_THAT(client.read_to_end(), ContainsSubstring("Connection: close") && EndsWith("in time"));
  CHECK(site.thread.eventually([&] { return drained; }));
  site.thread.run([&] { site.held[0].json("harmless"); });
  CHECK(site.echoes == 0);
}

TEST_CASE("the client carries large bodies both ways, with and without TLS") {
  const TemporaryFolder folder;
  const TlsFiles tls = GENERATE(false, true) ? write_certificate(folder, "localhost") : TlsFiles{};
  const Site site({}, tls);
  const HttpClient client({"localhost", site.address.port}, {.tls = {.ca_file = tls.certificate}});
  const std::string body(3'000'000, 'b');
  CHECK((client.send({"POST", "/upload/a", body}).body == "a" + body));
  std::size_t streamed = 0;
  const auto count = [&](std::string_view piece) { streamed += piece.size(); };
  CHECK(client.send({.target = "/export/100", .on_body = count}).ok());
  CHECK(client.send({.target = "/gone", .on_body = count}).status == 410);
  CHECK(streamed == 100 * kPiece);
  CHECK_THROWS_WITH(client.send({.target = "/export/0"}),
                    ContainsSubstring("closed the connection"));
}

TEST_CASE("the client says why it has no answer") {
  const TemporaryFolder folder;
  const TlsFiles tls = write_certificate(folder, "localhost");
  const auto ask = [](const Address& address, const ClientSettings& settings) {
    return HttpClient(address, settings).send({"POST", "/later"});
  };
  Site secure({}, tls);
  CHECK_THROWS_WITH(ask({"localhost", secure.address.port}, {.tls = {.enabled = true}}),
                    ContainsSubstring("not trusted"));
  CHECK_THROWS_WITH(ask(secure.address, {.tls = {.ca_file = tls.certificate}}),
                    ContainsSubstring("mismatch"));
  CHECK_THROWS_WITH(ask(secure.address, {}), ContainsSubstring(secure.address.text()));
  Site plain;
  CHECK_THROWS_WITH(ask(plain.address, {.patience = 100ms}), ContainsSubstring("has not answered"));
  plain.thread.run([&] { plain.server.drain([] {}); });
  CHECK_THROWS_WITH(ask(plain.address, {}), "nothing is listening at " + plain.address.text());
  CHECK_THROWS_WITH(Site({}, {tls.certificate, folder / "missing"}),
                    ContainsSubstring("No such file"));
}

}  // namespace
}  // namespace fedbandit
