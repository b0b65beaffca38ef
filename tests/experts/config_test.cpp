#include "learner/config/config.h"

#include <absl/strings/str_join.h>
#include <unistd.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <format>
#include <fstream>

#include "learner/config/model_reader.h"
#include "tests/experts/support.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using Lines = std::vector<std::string>;

using namespace std::string_literals;

constexpr const char* kLinear =
    R"(experts = [{ kind = "linear", weights = "w.npy", features = "x" }])";

TEST_CASE("no configuration gives the documented defaults") {
  const Config config = load_config({});
  CHECK(config.merge_interval == 1s);
  CHECK(config.checkpoint_interval == 1min);
  CHECK(config.checkpoint_keep == 60);
  CHECK(config.personalizer_model.empty());
  REQUIRE(config.models.size() == 1);
  CHECK(config.models[0]->name() == "default");
  CHECK(config.models[0]->algorithm == Algorithm::exp4_centred);
  CHECK(config.models[0]->reward_window == 10min);
  CHECK(config.models[0]->default_reward == 0.0);
  REQUIRE(config.models[0]->experts.size() == 2);
  CHECK(config.models[0]->experts[0].kind == "learned");
  CHECK(config.models[0]->experts[1].kind == "supplied");
}

TEST_CASE("every setting is read, even after a byte order mark and with CRLF") {
  const Config config = parse_config(
      "\xEF\xBB\xBFmerge_interval = '250ms'\r\ncheckpoint_interval = '1h30m'\r\n"
      "checkpoint_keep = 3\r\npersonalizer_model = 'ads'\r\n[limits]\r\nactions = 7\r\n"
      R"([models.ads]
         algorithm = "exp4"
         eta = 0.01
         reward_range = [-1, 2.5]
         reward_window = "30s"
         default_reward = "skip"
         full_feedback = true
         partition_by = "day"
         mode = "shadow"
         baseline = "old"
         actions = [{ id = "b", features = { size = { w = 2 }, tags = ["x", "y"], new = true } }])");
  CHECK(config.merge_interval == 250ms);
  CHECK(config.checkpoint_interval == 90min);
  CHECK(config.checkpoint_keep == 3);
  CHECK(config.personalizer_model == "ads");
  CHECK(config.limits.actions == 7);
  REQUIRE(config.models.size() == 1);
  const ModelDefinition& model = *config.models[0];
  CHECK(model.algorithm == Algorithm::exp4);
  CHECK(model.eta == 0.01);
  CHECK(model.reward_min == -1);
  CHECK(model.reward_max == 2.5);
  CHECK(model.reward_window == 30s);
  CHECK(!model.default_reward);
  CHECK(model.full_feedback);
  CHECK(model.partition_by == "day");
  CHECK(model.mode == Mode::shadow);
  CHECK(model.baseline == "old");
  const Features& features = model.actions.at(0).features;
  CHECK(features.find_numbers("size.w")[0] == 2);
  CHECK(features.find_numbers("new")[0] == 1);
  CHECK(features.categories == std::string("tags\0x\0tags\0y\0", 14));
}

TEST_CASE("a bad setting is refused with its line, its key and a cure") {
  const auto [toml, expected] = GENERATE(table<std::string, std::string>({
      {"eta = ", "line 2, column"},
      {std::format("{} = 1", absl::StrJoin(std::vector<std::string>(200'000, "a"), ".")),
       "nested too deeply"},
      {std::format("{} = 1", absl::StrJoin(std::vector<std::string>(200'000, R"("\"=")"), ".")),
       "nested too deeply"},
      {"algoritm = 'exp4'", "line 2: models.m.algoritm: there is no such setting here; the valid"},
      {"algorithm = 'ucb'", R"(use one of "exp4-centred", "exp4")"},
      {"eta = 0.1", R"(line 2: models.m.eta: exp4-centred sets its own rate)"},
      {"algorithm = 'exp4'\neta = 0", "line 3: models.m.eta: 0 is out of range"},
      {"reward_range = [1, 1]", "must be below the second"},
      {"reward_range = [0, inf]", "reward_range[1]: write a finite number"},
      {"default_reward = 2", "inside reward_range"},
      {"reward_window = 10", "with its unit"},
      {"reward_window = '-1s'", "from 1ms to 8760h"},
      {"reward_window = 00:10:00", "put it in quotes"},
      {"full_feedback = 'yes'", R"(write true or false, not the text "yes")"},
      {"mode = 'shadow'", "baseline"},
      {"baseline = 'x'\nexperts = [{ kind = 'rule', otherwise = 'a' }]", "none of the experts"},
      {"actions = ['a', { id = 'a' }]", "actions[1]: \"a\" is listed twice"},
      {"actions = [{ id = 'a', price = 1 }]", "the valid ones are id, features"},
      {"actions = ['a', 'b']\n[limits]\nactions = 1", "raise limits.actions"},
      {"experts = []", "list 1 to"},
      {"experts = ['learned']", "write a table"},
      {"experts = [{ kind = 'tree' }]", R"("supplied", "constant")"},
      {"experts = [{ kind = 'constant', x = 1 }]", "experts[0].x: there is no such setting"},
      {"experts = [{ kind = 'constant', name = 'a' }, { kind = 'supplied', name = 'a' }]", "taken"},
      {kLinear, R"(experts[0].weights: cannot read "w.npy": No such file)"},
      {"[models.'a/b']", "cannot name a model"},
      {"[models.'..']", "cannot name a model"},
      {"[limits]\nactions = 70000", "from 1 to 65535"},
      {"[limits]\nnesting = 1.5", "whole number"},
      {"[model.x]", "line 2: model: there is no such setting"},
  }));
  CHECK_THROWS_WITH(parse_config("[models.m]\n" + toml), ContainsSubstring(expected));
}

TEST_CASE("the same meaning has the same text and fingerprint") {
  const auto [one, other] = GENERATE(table<std::string, std::string>({
      {"", "reward_window = '600s'\nreward_range = [-0.0, 1e0]\nmode = 'live' # a remark"},
      {"", "[[experts]]\nkind = 'supplied'\n[[experts]]\nname = 'learned'\nkind = 'learned'"},
      {"actions = ['a', '2']", "actions = [2, { id = 'a', features = {} }]"},
      {"experts = [{ kind = 'rule', rules = [{ when = { a = [1, 'x'], b = 'y' }, then = 'a' }] }]",
       "experts = [{ kind = 'rule', rules = [{ then = 'a', when = { b = ['y'], a = ['x', true] } "
       "}] }]"},
      {"actions = ['c', 'a', 'b']\n"s + kLinear,
       "actions = ['a', 'b', 'c']\nexperts = [{ kind = 'linear', weights = 'copy.npy', "
       "features = 'x', actions = ['c', 'a', 'b'] }]"},
      {R"(actions = ["\"\\\n\u007f é"])", R"(actions = ["\u0022\u005c\u000a\u007F \u00e9"])"},
  }));
  const Definition model = define(one);
  for (const Definition& same : {define(other), parse_model(model->source)}) {
    CHECK(same->source.toml == model->source.toml);
    CHECK(same->fingerprint == model->fingerprint);
    CHECK(same->experts[0].fingerprint == model->experts[0].fingerprint);
    CHECK(describe_changes(*model, *same).empty());
  }
}

TEST_CASE("stored fingerprints never change") {
  const Definition model = define("experts = [{ kind = 'constant' }]");
  CHECK(model->learner_fingerprint == 0x1f8f0cc75545683e);
  CHECK(model->experts[0].fingerprint == 0x3b375f646c437c22);
}

TEST_CASE("an expert keeps its learning unless a change alters what its sums mean") {
  const auto [change, drops] = GENERATE(table<std::string, bool>({
      {"reward_window = '1s'", false},
      {"default_reward = 'skip'", false},
      {"mode = 'frozen'", false},
      {"actions = ['a']", false},
      {"experts = [{ kind = 'learned' }, { kind = 'supplied' }, { kind = 'constant' }]", false},
      {"experts = [{ kind = 'learned' }]", true},
      {"algorithm = 'exp4'", true},
      {"reward_range = [0, 2]", true},
      {"full_feedback = true", true},
      {"partition_by = 'day'", true},
  }));
  CAPTURE(change);
  CHECK(define("")->fingerprint != define(change)->fingerprint);
  CHECK(drops_learning(*define(""), *define(change)) == drops);
}

TEST_CASE("a bank starts afresh when its weights or their actions change") {
  const std::string toml = "actions = ['a', 'b', 'c']\n"s + kLinear;
  const std::string zeros = npy("(2, 3, 2)", std::string(48, '\0'));
  CHECK(drops_learning(*define(toml), *define(toml, zeros)));
  CHECK(drops_learning(*define(toml), *define("actions = ['b', 'a', 'c']\n"s + kLinear)));
}

TEST_CASE("changes are described one to a line") {
  const Definition before = define(R"(experts = [
      { kind = "constant" }, { kind = "rule", otherwise = "a" }, { kind = "supplied" }])");
  const Definition after = define(R"(reward_window = "5m"
      actions = ["a"]
      experts = [{ kind = "constant" }, { kind = "rule", otherwise = "b" },
                 { kind = "rule", otherwise = "a" }])");
  CHECK(describe_changes(*before, *after) ==
        Lines{R"(actions: unset -> ["a"])", R"(reward_window: "10m" -> "5m")",
              R"(expert "constant": kept)", R"(expert "rule": reset, as its settings changed)",
              R"(expert "rule-2": added)", R"(expert "supplied": dropped)"});
}

TEST_CASE("files are found beside the configuration and travel without their paths") {
  const auto folder = std::filesystem::temp_directory_path() / std::format("config-{}", getpid());
  std::filesystem::create_directories(folder);
  std::ofstream(folder / "w.npy") << small_bank();
  std::ofstream(folder / "c.toml") << "[models.m]\nactions = ['a', 'b', 'c']\n" << kLinear;
  const Config config = load_config(folder / "c.toml");
  CHECK_THROWS_WITH(load_config(folder), ContainsSubstring("Is a directory"));
  std::filesystem::remove_all(folder);

  ModelSource source = config.models[0]->source;
  CHECK_THAT(source.toml, !ContainsSubstring("w.npy"));
  CHECK(parse_model(source)->fingerprint == config.models[0]->fingerprint);
  source.files.clear();
  CHECK_THROWS_WITH(parse_model(source), ContainsSubstring("did not come with the model"));
}

}  // namespace
}  // namespace fedbandit
