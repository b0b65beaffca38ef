#include <zlib.h>

#include <array>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <iterator>

#include "cli/events/event_source.h"
#include "cli/events/node_picker.h"
#include "common/json/request_writer.h"
#include "tests/input/scratch_file.h"

namespace fedbandit {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string describe(const Event& event) {
  std::string text;
  JsonWriter json(text);
  write_features(json, event.request.context);
  for (const ActionValue& entry : event.rewards) text += entry.action;
  return text + "/" + std::to_string(event.request.actions.size()) + " ";
}

// Each event as its context, its rewarded actions and its number of actions.
std::string read_all(std::string_view content, const std::string& decimal = {},
                     const Limits& limits = {}) {
  const ScratchFile file(content);
  const auto events = open_events({file.path(), "label", decimal}, limits);
  std::string text;
  for (Event event; events->next(event);) text += describe(event);
  return text;
}

std::string gzipped(const std::string& content) {
  const ScratchFile file("");
  gzFile packed = gzopen(file.path().c_str(), "wb");
  gzwrite(packed, content.data(), content.size());
  gzclose(packed);
  std::ifstream stream(file.path());
  return {std::istreambuf_iterator<char>(stream), {}};
}

class Pipe {
 public:
  Pipe() { REQUIRE(pipe(ends_.data()) == 0); }
  ~Pipe() {
    for (const int end : ends_) close(end);
  }
  void send(std::string_view text) const { REQUIRE(write(ends_[1], text.data(), text.size()) > 0); }
  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(ends_[0]); }

 private:
  std::array<int, 2> ends_{};
};

}  // namespace

TEST_CASE("a table reads the same however it was saved") {
  const std::string plain = "x,y,city,label\n1234.5,1,Rome,a\n-2.125,NA,,b\n";
  const std::string content = GENERATE_COPY(
      as<std::string>{}, plain, gzipped(plain),
      gzipped(plain.substr(0, 20)) + gzipped(plain.substr(20)),
      "\xef\xbb\xbfx,y,city,label\r\n1234.5,TRUE,Rome,a\r\n-2.125,,NA,b",
      "x,y,city,label\r1234.5,1,Rome,a\r-2.125,n/a,,b\r",
      "sep=;\nx;y;city;Label\n1.234,5;1;Rome;a\n-2,125;;;b\n",
      "LABEL\tx\ty\tcity\na\t1 234,5\t100%\tRome\nb\t−2,125\t?\t\n",
      "\"x\",\"y\",\"city\",\"label\"\n\"$1,234.50\", \"1\" ,\"Rome\",\"a\"\n(2.125),\"\",,\"b\"\n",
      " x , y , city , label \n\n 1.2345e3 , +1 , Rome , a \n,,,\n  \n2.125-, NaN,, b\n\n",
      "\"Sales\" by city, 2024\nMade,today\n\nx,y,city,label,\n1234.5,1,Rome,a,\n-2.125,,,b,\n",
      ",x,y,city,label\n0,1234.5,1,Rome,a\n1,-2.125,,,b\n",
      "x,y,city,label\n1234.5,1,Rome,a\n\xef\xbb\xbfx,y,city,label\n-2.125,,,b\n");
  CAPTURE(content);
  CHECK(read_all(content) == R"({"x":1234.5,"y":1,"city":"Rome"}a/2 {"x":-2.125,"y":null}b/2 )");
}

TEST_CASE("cells keep what they say") {
  CHECK(read_all("x,label\n\"a,\"\"b\"\"\nc\",1\n5\" disk,1.0\n") ==
        R"({"x":"a,\"b\"\u000ac"}1/2 {"x":"5\" disk"}1.0/2 )");
  CHECK(read_all("id,label\n1e999,a\nbeef,a\nf00d,a\n") ==
        R"({"id":"1e999"}a/1 {"id":"beef"}a/1 {"id":"f00d"}a/1 )");
  CHECK(read_all("doors,,label\n2,7,a\n5+,8,a\n") ==
        R"({"doors":2,"column 2":7}a/1 {"doors":null,"column 2":8,"doors":"5+"}a/1 )");
  CHECK(read_all("label\na\nb\n") == "{}a/2 {}b/2 ");
}

TEST_CASE("integers of every length are read exactly, across many buffers") {
  std::string content = "x,label\n";
  std::string expected;
  for (std::uint64_t i = 0; i < 30'000; ++i) {
    const auto bits = static_cast<std::int64_t>(random_at(2, i));
    const std::string number = std::to_string(bits >> (24 + i % 40));
    content += number + ",a\n";
    expected += "{\"x\":" + number + "}a/1 ";
  }
  CHECK((read_all(content) == expected));
  CHECK((read_all(gzipped(content)) == expected));
}

TEST_CASE("1.234 and 1,234 follow the rest of the file, or the user, and are never guessed") {
  CHECK_THAT(read_all("x;label\n1.234;a\n0,5;a\n"), ContainsSubstring(":1234}"));
  CHECK_THAT(read_all("x;label\n1.234;a\n0.5;a\n"), ContainsSubstring(":1.234}"));
  CHECK_THAT(read_all("x,label\n\"1,234\",a\n\"1,234,567\",a\n"), ContainsSubstring(":1234}"));
  CHECK_THAT(read_all("x,label\n\"1,234\",a\n\"0,5\",a\n"), ContainsSubstring(":1.234}"));
  for (const std::string content : {"x;label\n7;a\n1.234;a\n", "x\tlabel\n7\ta\n1,234\ta\n"}) {
    CHECK_THROWS_WITH(read_all(content),
                      ContainsSubstring("line 3") && ContainsSubstring("--decimal"));
    CHECK(read_all(content, "point") != read_all(content, "comma"));
  }
  CHECK_THAT(read_all("x;label\n1.234;a\n", "comma"), ContainsSubstring(":1234}"));
}

TEST_CASE("a number too small to hold reads as 0") {
  CHECK(read_all("x,label\n1e-999,a\n") == read_all("x,label\n0,a\n"));
}

TEST_CASE("a malformed file is refused with its line and the cure") {
  const std::string packed = gzipped("x,label\n1,a\n");
  const auto [content, message] = GENERATE_COPY(table<std::string, std::string>({
      {"x,class\n1,a\n", R"(line 1: no column is named "label"; choose one of "x", "class")"},
      {"x,x,label\n1,2,a\n", R"(two columns are named "x")"},
      {"x,y,label\n1,2,a\n\n1,b\n", "line 4: the row that ends in \"b\" has 2 cells"},
      {"x,label\n1,5,a\n", "line 2: the row that ends in \"a\" has 3 cells"},
      {"x,label\n1,\n", R"(line 2: column "label": the label is empty)"},
      {"x,label\n1,a\ninf,a\n", R"(line 3: column "x": "inf" is not finite)"},
      {"x,label\n1e999,a\n", R"(line 2: column "x": "1e999" is not finite)"},
      {"x,label\n\"1,a\n2,b\n", "line 2: a cell's opening quote is never closed"},
      {"x,label\n\"1,a\n\"2\",b\n", "line 2: \"2\\\"\" follows a cell's closing quote"},
      {std::string("\xff\xfex\0,\0\n\0", 8), "not UTF-8"},
      {packed.substr(0, packed.size() - 1), "truncated"},
      {packed + "tail", "damaged"},
      {"{}\n\n{\"rewards\": {\"a\": null}}\n", "line 3: rewards: \"a\": expected a finite number"},
      {"{\"context\": {}, \"reward\": 1}\n", "\"reward\" is not a field of a request"},
      {"{\n  \"id\": 1\n}\n", "put each event on one line"},
      {"[{\"id\": 1}]\n", "one JSON array"},
      {"// exported\n{\"id\": 1}\n", "no title or comment"},
  }));
  CHECK_THROWS_WITH(read_all(content), ContainsSubstring(message));
}

TEST_CASE("labels and lines are bounded") {
  CHECK_THROWS_WITH(read_all("label\na\nb\na\nc\n", "", {.actions = 2}),
                    ContainsSubstring("line 5") && ContainsSubstring("limits.actions"));
  CHECK_THROWS_WITH(read_all("{}\n" + std::string(1 << 20, ' '), "", {.request_bytes = 1000}),
                    ContainsSubstring("line 2") && ContainsSubstring("limits.request_bytes"));
}

TEST_CASE("a pipe yields each line as soon as it is whole") {
  const Pipe pipe;
  Event event;
  SECTION("JSON Lines") {
    pipe.send(R"({"actions": ["a"], "rewards": {"a": 0.5}, "site": 3})"
              "\n{\"actions\":");
    const auto events = open_events({pipe.path()});
    CHECK_FALSE(events->may_wait());
    REQUIRE(events->next(event));
    CHECK(event.reward_of("a") == 0.5);
    CHECK(event.site == "3");
    CHECK(events->may_wait());
    CHECK_FALSE(events->progress());

    pipe.send("[\"b\"]}\n{\"id\": \"d\", \"reward\": 1}\n");
    REQUIRE(events->next(event));
    CHECK(event.kind == Event::Kind::unrewarded);
    CHECK(event.site.empty());
    REQUIRE(events->next(event));
    CHECK(event.kind == Event::Kind::feedback);
    CHECK(event.request.id == "d");
    CHECK(event.line == 3);
  }
  SECTION("gzipped CSV, whose actions are left to the model") {
    pipe.send(gzipped("x,label\n1,a\n"));
    REQUIRE(open_events({pipe.path(), "label"})->next(event));
    CHECK(describe(event) == R"({"x":1}a/0 )");
  }
}

TEST_CASE("events are dealt in turn, and a site stays with its node") {
  NodePicker picker(3);
  std::string nodes;
  for (const char* site : {"", "", "", "", "oslo", "rome", "oslo", "lima", "rome"}) {
    nodes += std::to_string(picker.pick(site));
  }
  CHECK(nodes == "012001021");
}

}  // namespace fedbandit
