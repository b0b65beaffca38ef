#include "common/config/definition.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/base/error.h"
#include "common/config/model_reader.h"

namespace fedbandit {
namespace {

Settings settings_of(const ModelSource& source) {
  return Settings::parse(source.toml, "models." + source.name);
}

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
                        : fmt::format("{}: {} -> {}", key, shown(old_text), shown(new_text)));
  }
}

}  // namespace

Definition parse_model(const ModelSource& source) {
  check_model_name(source.name, {});
  Settings settings = settings_of(source);
  return read_model(source.name, settings, files_of(source));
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
    lines.push_back(fmt::format("expert {}: {}", quote(expert.name), fate));
  }
  for (const ExpertDefinition& expert : before.experts) {
    if (namesake(expert, after) != nullptr) continue;
    lines.push_back(fmt::format("expert {}: dropped", quote(expert.name)));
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
