#include <absl/strings/str_join.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <format>

#include "common/base/error.h"
#include "common/json/request_parser.h"
#include "learner/experts/expert.h"
#include "learner/experts/npy.h"
#include "tests/experts/support.h"

namespace fedbandit {
namespace {

using Catch::Matchers::ContainsSubstring;

// The only expert of a model, asked in JSON. It answers "member:action" or "member:action=share".
class Asker {
 public:
  explicit Asker(const std::string& expert)
      : model_(define("actions = ['c', 'a', 'b']\nexperts = [" + expert + "]")),
        expert_(make_expert(model_->experts.at(0), *model_)) {
    expert_->attach({statistics_, 0});
  }

  std::string operator()(const std::string& json) {
    Request request;
    RequestParser().parse_decide(json, request);
    Query query;
    query.resolve(request, model_->actions, {});
    expert_->check(query);
    const Query* const asked = &query;
    Advice advice;
    expert_->advise({&asked, 1}, {&advice, 1});

    std::vector<std::string> words;
    for (const ExpertGroup& group : advice.groups()) {
      for (std::size_t m = 0; m < group.members; ++m) {
        const std::string name =
            group.members == 1 ? group.name : expert_->member_name(group.name, m);
        if (!group.picks.empty()) words.push_back(name + ":" + query.action(group.picks[m]).id);
        for (std::size_t k = 0; k < group.actions.size(); ++k) {
          words.push_back(std::format("{}:{}={:.2g}", name, query.action(group.actions[k]).id,
                                      group.shares[k * group.members + m]));
        }
      }
    }
    std::ranges::sort(words);
    return absl::StrJoin(words, " ");
  }

 private:
  LocalStatistics statistics_;
  Definition model_;
  std::unique_ptr<Expert> expert_;
};

TEST_CASE("constant experts advise the actions on offer") {
  Asker ask("{ kind = 'constant' }");
  CHECK(ask("{}") == "a:a b:b c:c");
  CHECK(ask(R"({"actions": ["z", "a"]})") == "a:a z:z");
}

TEST_CASE("supplied advice is filtered by the actions and scaled to sum to 1") {
  Asker ask("{ kind = 'supplied' }");
  CHECK(ask("{}").empty());
  CHECK(ask(R"({"advice": {"p": "a", "q": "z", "r": {"a": 0}}})") == "p:a");
  CHECK(ask(R"({"advice": {"p": {"a": 1, "b": 3, "z": 4}}})") == "p:a=0.25 p:b=0.75");
  CHECK(ask(R"({"advice": {"p": {"a": 1e308, "b": 1e308}}})") == "p:a=0.5 p:b=0.5");
  CHECK(ask(R"({"advice": {"p": {"a": 1e-320, "b": 1e-320}}})") == "p:a=0.5 p:b=0.5");
  CHECK_THROWS_WITH(ask(R"({"advice": {"p": "a", "p": "b"}})"), ContainsSubstring("twice"));
}

TEST_CASE("a rule expert follows the first rule that applies") {
  Asker ask(R"({ kind = "rule", name = "r", otherwise = "c", rules = [
      { when = { device = "phone", hour = { min = 9, below = 17 } }, then = "a" },
      { when = { tags = ["x", "y"] }, then = { a = 1, b = 3 } },
      { when = { "user.new" = true, code = [7, "seven"] }, then = "b" }] })");
  CHECK(ask(R"({"context": {"device": "phone", "hour": 9, "tags": "x"}})") == "r:a");
  CHECK(ask(R"({"context": {"device": "phone", "hour": 17}})") == "r:c");
  CHECK(ask(R"({"context": {"device": "phone", "hour": null}})") == "r:c");
  CHECK(ask(R"({"context": {"tags": ["y", "z"]}})") == "r:a=0.25 r:b=0.75");
  CHECK(ask(R"({"context": {"user": {"new": true}, "code": 7}})") == "r:b");
  CHECK(ask(R"({"context": {"user": {"new": false}, "code": "seven"}})") == "r:c");
  CHECK(ask(R"({"context": {"device": "phone", "hour": 9}, "actions": ["b", "c"]})") == "r:c");
  CHECK(ask(R"({"actions": ["a", "b"]})").empty());
}

TEST_CASE("a bank's members pick among the actions on offer, in the order written") {
  Asker ask("{ kind = 'linear', name = 'w', weights = 'w.npy', features = 'x' }");
  CHECK(ask(R"({"context": {"x": [2, 1]}})") == "w[0]:c w[1]:b");
  CHECK(ask(R"({"context": {"x": [2, 1]}, "actions": ["a", "b", "z"]})") == "w[0]:a w[1]:b");
  CHECK(ask(R"({"context": {"x": [null, 1]}})") == "w[0]:a w[1]:c");
  CHECK(ask(R"({"context": {"x": [0, 0]}})") == "w[0]:c w[1]:c");
  CHECK(ask(R"({"context": {"x": [2, 1]}, "actions": ["z"]})").empty());
  CHECK(ask(R"({"context": {"y": [2, 1]}})").empty());
  CHECK_THROWS_WITH(ask(R"({"context": {"x": [1, 2, 3]}})"),
                    ContainsSubstring("send an array of 2"));
  CHECK_THROWS_WITH(ask(R"({"context": {"x": "1, 2"}})"), ContainsSubstring("send an array of 2"));
}

TEST_CASE("a bank with a temperature advises a softmax, however large the context") {
  Asker ask(R"({ kind = "linear", name = "w", weights = "w.npy", features = "x", )"
            R"(temperature = 2, actions = ["a", "b", "z"] })");
  CHECK(ask(R"({"context": {"x": [3, 1]}})") == "w[0]:a=0.73 w[0]:b=0.27 w[1]:a=0.27 w[1]:b=0.73");
  CHECK(ask(R"({"context": {"x": [1.7e308, -1.7e308]}})") == "w[0]:a=1 w[0]:b=0 w[1]:a=0 w[1]:b=1");
}

TEST_CASE("an expert's bad settings are refused with a cure") {
  const auto [expert, expected] = GENERATE(table<std::string, std::string>({
      {"kind = 'rule'", "add rules = "},
      {"kind = 'rule', rules = [{ then = 'a' }]", "`when` is missing"},
      {"kind = 'rule', rules = [{ when = { user.age = 3 }, then = 'a' }]", "in quotes"},
      {"kind = 'rule', rules = [{ when = { x = { min = 1, mx = 2 } }, then = 'a' }]", "min, max"},
      {"kind = 'rule', rules = [{ when = { x = { min = 1, below = 1 } }, then = 'a' }]", "widen"},
      {"kind = 'rule', otherwise = { a = -1 }", "0 or more"},
      {"kind = 'linear', weights = 'w.npy', features = 'x'", "name the weights' actions"},
      {"kind = 'linear', weights = 'w.npy', features = 'x', actions = [1]", "have 3 actions"},
  }));
  CHECK_THROWS_WITH(define("experts = [{" + expert + "}]"), ContainsSubstring(expected));
}

TEST_CASE("every layout of a .npy file gives the same values") {
  const std::string floats = bytes_of<float>({0, 1, 2, 3, 4, 5});
  const std::string file = GENERATE_COPY(
      npy("(1, 2, 3)", floats), npy("(1, 2, 3)", floats, "<f4", false, 2),
      npy("(1, 2, 3)", floats, "<f4", false, 3),
      npy("(1, 2, 3)", bytes_of<double>({0, 3, 1, 4, 2, 5}), "<f8", true),
      npy("(1, 2, 3)", bytes_of<std::int64_t>({0, 1, 2, 3, 4, 5}), "<i8"),
      npy("(1, 2, 3)", bytes_of<std::int8_t>({0, 1, 2, 3, 4, 5}), "|i1"),
      npy("(1, 2, 3)", bytes_of<std::int8_t>({0, 0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5}), ">u2"));
  const NpyArray array(file);
  CHECK(array.shape() == std::vector<std::size_t>{1, 2, 3});
  CHECK(array.to_floats() == std::vector<float>{0, 1, 2, 3, 4, 5});
}

TEST_CASE("bad weights are refused with a cure") {
  const std::string one = bytes_of<float>({1});
  const auto [file, expected] = GENERATE_COPY(table<std::string, std::string>({
      {"PK\3\4 an archive of arrays", "not a .npy file; save it again with numpy.save"},
      {npy("(1, 1, 1)", one, "<f4", false, 4), "version 4"},
      {npy("(1, 1, 1)", one, "|O"), "dtype"},
      {npy("(1, 1, 2)", one, "<f2"), "dtype"},
      {npy("(1, 1, 2)", one), "needs 8 bytes of data, but the file has 4"},
      {npy("(4294967296, 4294967296, 1)", ""), "but the file has 0"},
      {npy("(1, -1, 1)", one), "not a tuple of sizes"},
      {npy("(1,)", one), "(experts, actions, features)"},
      {npy("(0, 1, 1)", ""), "(experts, actions, features)"},
      {npy("(100001, 1, 1)", std::string(100'001, '\1'), "|i1"), "1 to 100000 experts"},
      {npy("(1, 1, 1)", bytes_of<float>({std::nanf("")})), "finite"},
      {npy("(1, 1, 1)", bytes_of<double>({1e39}), "<f8"), "finite"},
  }));
  CHECK_THROWS_WITH(
      define("experts = [{ kind = 'linear', weights = 'w.npy', features = 'x', actions = [0] }]",
             file),
      ContainsSubstring("experts[0].weights") && ContainsSubstring(expected));
}

TEST_CASE("a .npy file cut anywhere is refused") {
  const std::string file = small_bank();
  for (std::size_t size = 0; size < file.size(); ++size) {
    CHECK_THROWS_AS(NpyArray(std::string_view(file).substr(0, size)), Error);
  }
}

}  // namespace
}  // namespace fedbandit
