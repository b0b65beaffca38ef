#include <bit>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <limits>

#include "cli/terminal/table.h"
#include "common/base/error.h"
#include "common/base/number_text.h"
#include "common/json/request_parser.h"
#include "tests/support/request_json.h"

namespace fedbandit {
namespace {

using Catch::Matchers::ContainsSubstring;

std::string written(const Request& request) {
  std::string text;
  JsonWriter json(text);
  write_request_fields(json.begin_object(), request);
  json.end_object();
  return text;
}

std::string as_read(std::string_view body, const Limits& limits = {}) {
  Request request;
  RequestParser(limits).parse_decide(body, request);
  return written(request);
}

Feedback feedback_of(std::string_view body) {
  std::string id;
  Feedback feedback;
  RequestParser().parse_reward(body, id, feedback);
  REQUIRE(id == "7");
  return feedback;
}

template <class Value>
std::string json_of(const Value& value) {
  std::string text;
  JsonWriter(text).value(value);
  return text;
}

}  // namespace

TEST_CASE("a request is flattened, and what is written of it reads back the same") {
  const std::string flat = as_read(R"({"id": 12,
      "context": {"user": {"age": 30, "vip": true, "tags": ["x", "y"]}, "gone": null, "os": "ios",
                  "v": [0.5, null, false], "cart": [{"n": 1}, {"n": 2}], "none": []},
      "actions": ["a", 7, 2.0, {"id": "b", "features": {"price": 3.5}}],
      "advice": {"ranker": 7, "editor": {"a": 0.25, "b": 0.75}, "asleep": null}})");
  CHECK(flat == R"({"id":"12","context":{"user.age":30,"user.vip":1,"gone":null,"v":[0.5,null,0],)"
                R"("cart.0.n":1,"cart.1.n":2,"user.tags":["x","y"],"os":"ios"},)"
                R"("actions":["a","7","2",{"id":"b","features":{"price":3.5}}],)"
                R"("advice":{"ranker":{"7":1},"editor":{"a":0.25,"b":0.75}}})");
  CHECK(as_read(flat) == flat);
  CHECK(as_read(R"({"context": [{"a": 1}, {"b": 2}]})") == R"({"context":{"a":1,"b":2}})");
  CHECK(as_read("") == "{}");
}

TEST_CASE("a reused request keeps its memory and nothing of its last content") {
  const std::string_view body = R"({"id": "1", "context": {"x": 1}, "advice": {"e": "a"},
                                    "actions": [{"id": "a", "features": {"p": 1}}]})";
  RequestParser parser;
  Request request;
  parser.parse_decide(body, request);
  const double* numbers = request.actions[0].features.numbers.data();
  parser.parse_decide("{}", request);
  CHECK(written(request) == "{}");
  parser.parse_decide(R"({"actions": ["b"]})", request);
  CHECK(written(request) == R"({"actions":["b"]})");
  CHECK(request.actions[0].key == hash("b"));
  CHECK(request.actions[0].features.numbers.data() == numbers);
}

TEST_CASE("a bad request is refused by name") {
  const auto [body, message] = GENERATE(table<std::string, std::string>({
      {R"({"contxt": {}})", R"("contxt" is not a field)"},
      {R"({"context": 3})", "context: expected an object"},
      {R"({"context": {"a": "\u0000"}})", "NUL"},
      {R"({"actions": []})", "actions: the list is empty"},
      {R"({"actions": [null]})", "actions: expected"},
      {R"({"actions": [{"features": {}}]})", R"(no "id")"},
      {R"({"actions": [{"id": "a", "price": 1}]})", R"("price" is not a field of an action)"},
      {R"({"advice": {"e": {"a": "1"}}})", R"(advice: "a": expected a finite number)"},
      {R"({"id": ""})", "id: expected"},
      {R"({"context": {"user": 123456789012345678901234567890}})", "long ids as text"},
      {"[1]", "expected an object"},
      {R"({"id": )", "not valid JSON"},
      {"{\"id\": \"\xff\"}", "UTF-8"},
  }));
  CHECK_THROWS_WITH(as_read(body), ContainsSubstring(message));
}

TEST_CASE("a request may reach each limit but not pass it") {
  const Limits limits{.request_bytes = 100, .nesting = 2, .actions = 2, .features = 50};
  CHECK_NOTHROW(as_read(R"({"context": {"a": {"b": [1]}}, "actions": [1, 2]})", limits));
  CHECK_THROWS_WITH(as_read(R"({"context": {"a": {"b": {"c": 1}}}})", limits),
                    ContainsSubstring("limits.nesting"));
  CHECK_THROWS_WITH(as_read(R"({"context": {"a": [[[[1]]]]}})", limits),
                    ContainsSubstring("limits.nesting"));
  CHECK_THROWS_WITH(as_read(R"({"actions": [1, 2, 3]})", limits),
                    ContainsSubstring("limits.actions"));
  const auto repeating = [](const std::string& name, int count) {
    std::string body = R"({"context": {")" + name + R"(": ["x")";
    for (int i = 1; i < count; ++i) body += R"(,"x")";
    return body + "]}}";
  };
  CHECK_NOTHROW(as_read(repeating("a", 50), limits));
  CHECK_THROWS_WITH(as_read(repeating("a", 51), limits), ContainsSubstring("limits.features"));
  CHECK_THROWS_WITH(as_read(repeating(std::string(45, 'a'), 10), limits),
                    ContainsSubstring("too long"));
}

TEST_CASE("a reward has exactly one outcome, which is a finite number or a cancellation") {
  CHECK(feedback_of(R"({"id": 7, "reward": 0.5, "cancel": false})").reward == 0.5);
  CHECK(feedback_of(R"({"id": "7", "cancel": true})").kind == Feedback::Kind::cancel);
  const Feedback every = feedback_of(R"({"id": "7", "rewards": {"a": 1, "b": 0.25}})");
  CHECK(every.kind == Feedback::Kind::every_reward);
  CHECK(every.rewards.at(1).value == 0.25);

  for (const std::string value :
       {"null", "\"NaN\"", "NaN", "1e999", "true", "1, \"cancel\": true"}) {
    CHECK_THROWS_WITH(feedback_of(R"({"id": "7", "reward": )" + value + "}"),
                      ContainsSubstring("reward"));
  }
  CHECK_THROWS_WITH(feedback_of(R"({"id": "7"})"), ContainsSubstring("exactly one"));
  CHECK_THROWS_WITH(feedback_of(R"({"reward": 1})"), ContainsSubstring("id: missing"));
}

TEST_CASE("any text is written as valid JSON, and any finite number reads back exactly") {
  CHECK(json_of("a\"\\\n é") == R"("a\"\\\u000a é")");
  CHECK(json_of("caf\xe9") == R"("caf\u00e9")");
  CHECK(json_of(0.1F) == "0.1");
  CHECK(json_of(std::numeric_limits<double>::infinity()) == "null");
  CHECK(json_of(std::numeric_limits<std::uint64_t>::max()) == "18446744073709551615");
  for (std::uint64_t i = 0; i < 2000; ++i) {
    const auto number = std::bit_cast<double>(random_at(1, i));
    if (!std::isfinite(number)) continue;
    REQUIRE(feedback_of(R"({"id": 7, "reward": )" + json_of(number) + "}").reward == number);
  }
}

TEST_CASE("a number has an exponent only if it is tiny or inexact") {
  const auto [number, text] = GENERATE(table<double, std::string>({{0, "0"},
                                                                   {1e5, "100000"},
                                                                   {-1e15, "-1000000000000000"},
                                                                   {1e16, "1e+16"},
                                                                   {1e-4, "0.0001"},
                                                                   {2.5e-5, "2.5e-05"}}));
  CHECK(number_text(number) == text);
}

TEST_CASE("a table lines up wide letters and escapes control characters") {
  Table table({{"Name"}, {"N", Table::Align::right}});
  table.add_row({"東京", "1"});
  table.add_row({"a\x1b\n", "100"});
  CHECK(table.render() ==
        "Name         N\n"
        "東京         1\n"
        "a\\u{1b}\\n  100\n");
}

}  // namespace fedbandit
