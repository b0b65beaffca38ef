#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "learner/request/request.h"

namespace fedbandit {

// A model as it travels in merges and checkpoints: self-contained, with no path to follow.
struct ModelSource {
  std::string name;
  std::string toml;  // The model's table, in a canonical form.
  std::map<std::string, std::shared_ptr<const std::string>> files;  // By the name in `toml`.
};

class Settings;

struct ExpertDefinition {
  std::string kind;
  std::string name;  // Unique in the model; the kind unless the configuration says otherwise.
  // Covers the expert's own settings and files, and the model's settings that give its sums their
  // meaning. Its sections of the statistics are named by it, so unlike things are never added.
  std::uint64_t fingerprint = 0;
  std::shared_ptr<const Settings> settings;
};

enum class Algorithm : std::uint8_t { exp4_centred, exp4 };
enum class Mode : std::uint8_t { live, shadow, frozen };
inline constexpr std::array kModeNames{"live", "shadow", "frozen"};

struct ModelDefinition {
  ModelSource source;
  std::uint64_t fingerprint = 0;  // Covers everything.
  // Covers the settings under which all learning starts afresh: `algorithm`, `reward_range`,
  // `full_feedback` and `partition_by`. The learner's own sections of the statistics are named by
  // it.
  std::uint64_t learner_fingerprint = 0;

  Algorithm algorithm = Algorithm::exp4_centred;
  std::optional<double> eta;
  double reward_min = 0;
  double reward_max = 1;
  Duration reward_window = std::chrono::minutes(10);
  std::optional<double> default_reward = 0;  // Empty for "skip".
  bool full_feedback = false;
  std::vector<Action> actions;  // Sorted by key.
  std::string partition_by;
  Mode mode = Mode::live;
  std::string baseline;
  std::vector<ExpertDefinition> experts;  // Sorted by name.

  [[nodiscard]] const std::string& name() const { return source.name; }
};

using Definition = std::shared_ptr<const ModelDefinition>;

// The model's table, as yet unchecked.
Settings settings_of(const ModelSource& source);

// Finds the bytes of the file that a setting names, or refuses the setting.
using FileSource = std::function<std::shared_ptr<const std::string>(const Settings& name)>;
FileSource files_of(const ModelSource& source);

// One readable line for each changed setting and for each expert. None if nothing differs.
std::vector<std::string> describe_changes(const ModelDefinition& before,
                                          const ModelDefinition& after);
// Whether the change leaves anything that `before` has learnt unused.
bool drops_learning(const ModelDefinition& before, const ModelDefinition& after);

}  // namespace fedbandit
