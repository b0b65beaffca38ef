#include "learner/definition/definition.h"

#include <algorithm>
#include <array>
#include <format>

#include "common/base/error.h"
#include "common/config/settings.h"

namespace fedbandit {
namespace {

const ExpertDefinition* namesake(const ExpertDefinition& expert, const ModelDefinition& model) {
  const auto found =
      std::ranges::lower_bound(model.experts, expert.name, {}, &ExpertDefinition::name);
  return found != model.experts.end() && found->name == expert.name ? &*found : nullptr;
}

void describe_settings(const ModelDefinition& before, const ModelDefinition& after,
                       std::vector<std::string>& lines) {
  std::map<std::string, std::array<std::string, 2>> values;
  for (const int side : {0, 1}) {
    Settings settings = settings_of((side == 0 ? before : after).source);
    for (const auto& [key, value] : settings.entries()) values[key][side] = value.to_text();
  }
  values.erase("experts");
  const auto shown = [](const std::string& text) { return text.empty() ? "unset" : text; };
  for (const auto& [key, texts] : values) {
    const auto& [old_text, new_text] = texts;
    if (old_text == new_text) continue;
    lines.push_back(old_text.size() + new_text.size() > 160
                        ? key + ": changed"
                        : std::format("{}: {} -> {}", key, shown(old_text), shown(new_text)));
  }
}

}  // namespace

Settings settings_of(const ModelSource& source) {
  return Settings::parse(source.toml, "models." + source.name);
}

FileSource files_of(const ModelSource& source) {
  return [&source](const Settings& name) {
    const auto found = source.files.find(name.text());
    if (found == source.files.end() || !found->second) {
      name.refuse("the file " + quote(name.text()) + " did not come with the model; send it too");
    }
    return found->second;
  };
}

std::vector<std::string> describe_changes(const ModelDefinition& before,
                                          const ModelDefinition& after) {
  std::vector<std::string> lines;
  if (before.fingerprint == after.fingerprint) return lines;
  describe_settings(before, after, lines);
  const char* reset = before.learner_fingerprint == after.learner_fingerprint
                          ? "reset, as its settings changed"
                          : "reset, as the model starts afresh";
  for (const ExpertDefinition& expert : after.experts) {
    const ExpertDefinition* old = namesake(expert, before);
    const char* fate = old == nullptr                           ? "added"
                       : old->fingerprint == expert.fingerprint ? "kept"
                                                                : reset;
    lines.push_back(std::format("expert {}: {}", quote(expert.name), fate));
  }
  for (const ExpertDefinition& expert : before.experts) {
    if (namesake(expert, after) != nullptr) continue;
    lines.push_back(std::format("expert {}: dropped", quote(expert.name)));
  }
  return lines;
}

bool drops_learning(const ModelDefinition& before, const ModelDefinition& after) {
  return std::ranges::any_of(before.experts, [&](const ExpertDefinition& expert) {
    const ExpertDefinition* next = namesake(expert, after);
    return next == nullptr || next->fingerprint != expert.fingerprint;
  });
}

}  // namespace fedbandit
