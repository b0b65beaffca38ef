#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/time.h"
#include "common/config/limits.h"
#include "learner/definition/definition.h"

namespace fedbandit {

struct Config {
  Duration merge_interval = std::chrono::seconds(1);
  Duration checkpoint_interval = std::chrono::minutes(1);
  std::size_t checkpoint_keep = 60;
  Duration name_expiry = std::chrono::hours(1);
  std::string personalizer_model;  // If it is empty, a node takes its coordinator's, or `default`.
  Limits limits;
  std::vector<Definition> models;  // Never empty: `default` where the file names none.
};

// Files that the text names are read from `folder`. Throws Error, naming the line and the cure.
Config parse_config(std::string_view toml, const std::filesystem::path& folder = {});

// An empty path gives the defaults.
Config load_config(const std::filesystem::path& path);

}  // namespace fedbandit
