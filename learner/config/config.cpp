#include "learner/config/config.h"

#include <algorithm>
#include <format>
#include <limits>

#include "common/base/error.h"
#include "common/base/files.h"
#include "learner/config/model_reader.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kLargestFile = std::size_t{500} << 20;  // It travels as one Cap'n Proto blob.

void read_limits(Settings& settings, Limits& limits) {
  const auto read = [&](std::string_view key, std::size_t& limit, std::size_t least,
                        std::size_t most) { limit = settings.get(key, limit).count(least, most); };
  constexpr std::size_t kPlenty = std::size_t{1} << 31;
  read("request_bytes", limits.request_bytes, 1024, kPlenty);
  read("upload_bytes", limits.upload_bytes, 1024, kPlenty);
  read("nesting", limits.nesting, 1, 256);
  read("actions", limits.actions, 1, std::numeric_limits<ActionIndex>::max());
  read("features", limits.features, 1, kPlenty);
  read("named_experts", limits.named_experts, 1, kPlenty);
  read("partitions", limits.partitions, 1, kPlenty);
  read("connections", limits.connections, 1, kPlenty);
  read("pending_decisions", limits.pending_decisions, 1, kPlenty);
  read("log_bytes", limits.log_bytes, std::size_t{1} << 20, std::size_t{1} << 50);
}

void read_models(Settings& models, const std::filesystem::path& folder, Config& config) {
  const std::size_t most = std::min(config.limits.upload_bytes, kLargestFile);
  const char* cure = most < kLargestFile ? "shrink it, or raise limits.upload_bytes"
                                         : "shrink it, or split it between several experts";
  const FileSource files = [&](const Settings& name) {
    const std::filesystem::path path = folder / name.name();
    try {
      return std::make_shared<const std::string>(read_file(path, most, cure));
    } catch (const Error& error) {
      name.refuse(error.what());
    }
  };
  if (models.entries().empty()) models.get("default", {});
  for (auto& [name, model] : models.entries()) {
    if (!model.is(Settings::Type::table)) {
      model.refuse("put a model's settings under a heading such as [models.default]");
    }
    config.models.push_back(read_model(name, model, files));
    if (config.models.back()->actions.size() <= config.limits.actions) continue;
    model.get("actions").refuse(
        std::format("over {} actions; list fewer, or raise limits.actions", config.limits.actions));
  }
}

}  // namespace

Config parse_config(std::string_view toml, const std::filesystem::path& folder) {
  Settings settings = Settings::parse(toml);
  Config config;
  for (const auto& [key, interval] : {std::pair{"merge_interval", &config.merge_interval},
                                      {"checkpoint_interval", &config.checkpoint_interval},
                                      {"name_expiry", &config.name_expiry}}) {
    if (Settings* value = settings.find(key)) *interval = value->duration(1ms, 8760h);
  }
  config.checkpoint_keep =
      settings.get("checkpoint_keep", config.checkpoint_keep).count(1, 1'000'000);
  if (const Settings* model = settings.find("personalizer_model")) {
    config.personalizer_model = model->text();
    check_model_name(config.personalizer_model, *model);
  }
  read_limits(settings.get("limits", {}), config.limits);
  read_models(settings.get("models", {}), folder, config);
  settings.refuse_unknown_keys();
  return config;
}

Config load_config(const std::filesystem::path& path) {
  if (path.empty()) return parse_config("");
  const std::string toml = read_file(path, std::size_t{16} << 20, "name a TOML configuration");
  try {
    return parse_config(toml, path.parent_path());
  } catch (const Error& error) {
    throw Error(error.code(), std::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace fedbandit
