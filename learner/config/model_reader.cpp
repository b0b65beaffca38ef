#include "learner/config/model_reader.h"

#include <algorithm>
#include <format>
#include <set>

#include "common/base/error.h"
#include "common/base/names.h"
#include "common/base/number_text.h"
#include "learner/definition/actions.h"
#include "learner/experts/registry.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;
using Type = Settings::Type;

constexpr std::size_t kMostExperts = 10'000;
constexpr double kLargestReward = 1e15;

void read_algorithm(Settings& settings, ModelDefinition& model) {
  model.algorithm = static_cast<Algorithm>(
      settings.get("algorithm", "exp4-centred").choice({"exp4-centred", "exp4"}));
  if (const Settings* eta = settings.find("eta")) {
    if (model.algorithm != Algorithm::exp4) {
      eta->refuse(R"(exp4-centred sets its own rate; remove this, or set algorithm = "exp4")");
    }
    model.eta = eta->number(1e-12, 1e6);
  }
  model.full_feedback = settings.get("full_feedback", false).flag();
  if (const Settings* field = settings.find("partition_by")) model.partition_by = field->name();
}

void read_rewards(Settings& settings, ModelDefinition& model) {
  Settings& range = settings.get("reward_range", Settings(Settings::List{0, 1}));
  if (range.list().size() != 2) range.refuse("write the worst and the best reward, as in [0, 1]");
  model.reward_min = range.list()[0].number(-kLargestReward, kLargestReward);
  model.reward_max = range.list()[1].number(-kLargestReward, kLargestReward);
  if (model.reward_max - model.reward_min < 1 / kLargestReward) {
    range.refuse("the first number must be below the second, as in [0, 1]");
  }
  model.reward_window = settings.get("reward_window", "10m").duration(1ms, 8760h);

  const bool holds_zero = model.reward_min <= 0 && 0 <= model.reward_max;
  const Settings& assumed = settings.get("default_reward", holds_zero ? 0 : model.reward_min);
  if (assumed.is(Type::text) && assumed.text() == "skip") {
    model.default_reward.reset();
  } else if (assumed.is(Type::number) && model.reward_min <= assumed.number() &&
             assumed.number() <= model.reward_max) {
    model.default_reward = assumed.number();
  } else {
    assumed.refuse(std::format(R"(write a number inside reward_range, from {} to {}, or "skip")",
                               number_text(model.reward_min), number_text(model.reward_max)));
  }
}

void read_mode(Settings& settings, ModelDefinition& model) {
  const Settings& mode = settings.get("mode", "live");
  model.mode = static_cast<Mode>(mode.choice({kModeNames.begin(), kModeNames.end()}));
  if (const Settings* baseline = settings.find("baseline")) model.baseline = baseline->name();
  if (model.mode == Mode::shadow && model.baseline.empty()) {
    mode.refuse(R"(shadow answers with one expert's advice; name it with baseline = "NAME")");
  }
}

std::uint64_t learner_fingerprint(Settings& settings) {
  std::uint64_t fingerprint = 0;
  for (const char* key : {"algorithm", "reward_range", "full_feedback", "partition_by"}) {
    if (const Settings* value = settings.find(key)) fingerprint = value->fingerprint(fingerprint);
  }
  return fingerprint;
}

// Experts without a name are called "rule", "rule-2" and so on.
void name_experts(Settings::List& experts) {
  std::set<std::string> taken;
  for (Settings& expert : experts) {
    if (!expert.is(Type::table)) expert.refuse(R"(write a table, such as { kind = "learned" })");
    const Settings* name = expert.find("name");
    if (name != nullptr && !taken.insert(name->name()).second) {
      name->refuse(quote(name->text()) + " is taken; give each expert its own name");
    }
  }
  std::map<std::string, int> seen;
  for (Settings& expert : experts) {
    const std::string& kind = expert.get("kind").text();
    while (expert.find("name") == nullptr) {
      const int number = ++seen[kind];
      const std::string name = number == 1 ? kind : std::format("{}-{}", kind, number);
      if (taken.insert(name).second) expert.get("name", name);
    }
  }
}

// An expert that lists no group takes its names from requests, so any name may turn up.
bool may_have_member(const Expert& expert, std::string_view name) {
  const std::vector<GroupSpec> group_specs = expert.group_specs();
  for (const auto& [group, members] : group_specs) {
    for (std::size_t member = 0; member < members; ++member) {
      if ((members == 1 ? group : expert.member_name(group, member)) == name) return true;
    }
  }
  return group_specs.empty();
}

void read_experts(Settings& settings, std::span<const std::string> listed_actions,
                  const FileSource& files, ModelDefinition& model) {
  const auto of_kind = [](const char* kind) { return Settings(Settings::Table{{"kind", kind}}); };
  Settings& experts =
      settings.get("experts", Settings(Settings::List{of_kind("learned"), of_kind("supplied")}));
  if (experts.list().empty() || experts.list().size() > kMostExperts) {
    experts.refuse(std::format("list 1 to {} experts", kMostExperts));
  }
  name_experts(experts.list());
  std::ranges::sort(experts.list(), {}, [](Settings& one) { return one.get("name").text(); });

  // A file goes by its bytes from here on, so that moving it changes nothing.
  const auto adopt = [&](Settings& name) {
    const auto bytes = files(name);
    name.respell(std::format("file-{:016x}", hash(*bytes)));
    return model.source.files.emplace(name.text(), bytes).first->second;
  };
  bool baseline_fits = model.baseline.empty();
  for (Settings& one : experts.list()) {
    const std::string& name = one.get("name").text();
    const auto expert = make_expert({name, one, model, adopt, listed_actions});
    one.refuse_unknown_keys();
    baseline_fits = baseline_fits || may_have_member(*expert, model.baseline);
    model.experts.push_back({one.get("kind").text(), name,
                             one.fingerprint(model.learner_fingerprint),
                             std::make_shared<const Settings>(one)});
  }
  if (!baseline_fits) {
    settings.get("baseline")
        .refuse(quote(model.baseline) +
                R"( is none of the experts; name a rule, an action of `constant`, a bank's )"
                R"(member such as "linear[0]", or add { kind = "supplied" })");
  }
}

}  // namespace

void check_model_name(const std::string& name, const Settings& place) {
  if (!is_plain_name(name))
    place.refuse(std::format("{} cannot name a model; {}", quote(name), kPlainNameRule));
}

Definition read_model(const std::string& name, Settings& settings, const FileSource& files) {
  check_model_name(name, settings);
  auto model = std::make_shared<ModelDefinition>();
  model->source.name = name;
  read_algorithm(settings, *model);
  read_rewards(settings, *model);
  read_mode(settings, *model);
  model->learner_fingerprint = learner_fingerprint(settings);

  std::vector<std::string> listed_actions;
  if (Settings* actions = settings.find("actions")) model->actions = read_actions(*actions);
  listed_actions.reserve(model->actions.size());
  for (const Action& action : model->actions) listed_actions.push_back(action.id);
  std::ranges::sort(model->actions, {}, &Action::key);
  read_experts(settings, listed_actions, files, *model);
  settings.refuse_unknown_keys();

  model->source.toml = settings.to_toml();
  model->fingerprint = settings.fingerprint(hash(name));
  return model;
}

Definition parse_model(const ModelSource& source) {
  check_model_name(source.name, {});
  Settings settings = settings_of(source);
  return read_model(source.name, settings, files_of(source));
}

}  // namespace fedbandit
