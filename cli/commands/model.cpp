
#include <cstring>
#include <memory>
#include <print>
#include <tuple>

#include "cli/admin/admin_client.h"
#include "cli/admin/status_report.h"
#include "cli/commands/commands.h"
#include "cli/terminal/progress_bar.h"
#include "learner/config/config.h"
#include "storage/checkpoint.h"

namespace fedbandit {
namespace {

struct ApplyOptions {
  AdminClient client;
  std::string file;
  bool dry_run = false;
};

bool has_server_settings(const Config& config) {
  const auto settings = [](const Config& c) {
    return std::tuple(c.merge_interval, c.checkpoint_interval, c.checkpoint_keep,
                      c.personalizer_model);
  };
  const Config defaults;
  return settings(config) != settings(defaults) ||
         std::memcmp(&config.limits, &defaults.limits, sizeof(Limits)) != 0;
}

void apply_models(const ApplyOptions& options) {
  const Config config = load_config(options.file);
  Checkpoint definitions;
  for (const Definition& model : config.models) definitions.models.push_back({model->source, {}});
  const std::string body = encode_checkpoint(definitions);
  const auto send = [&](std::string target) {
    return Reply(options.client.send({.method = "PUT",
                                      .target = std::move(target),
                                      .body = body,
                                      .content_type = "application/octet-stream"}));
  };

  if (has_server_settings(config)) {
    warn(
        "only the models are applied; the other settings take effect when a server starts with "
        "this file");
  }
  const Reply plan = send("/v1/models?dry_run=true");
  if (plan["changes"].items().empty()) return std::println("The models already match the file.");
  std::print("{}", describe_change_list(plan));
  if (options.dry_run) return std::println("Nothing was changed, as this is a dry run.");
  std::fflush(stdout);
  std::print("Applied.\n{}", describe_undo(send("/v1/models")));
}

void add_apply_command(Command model) {
  const auto options = std::make_shared<ApplyOptions>();
  const Command command =
      model.subcommand("apply", "Add, change and remove models to match a file, with no restart",
                       {"fedbandit model apply models.toml --at 127.0.0.1:7480 --dry-run"});
  command.option("FILE", options->file, "", "A configuration with every model that should exist")
      .required();
  options->client.add_flags(command);
  command.toggle("--dry-run", options->dry_run, "Only list what would change");
  command.on_run([options] { apply_models(*options); });
}

}  // namespace

void add_model_command(Command program) {
  const Command model = program.subcommand("model", "Change the models of a running cluster");
  add_apply_command(model);
  add_warm_start_command(model);
}

}  // namespace fedbandit
