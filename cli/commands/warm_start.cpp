
#include <format>
#include <memory>
#include <print>

#include "cli/admin/admin_client.h"
#include "cli/admin/status_report.h"
#include "cli/commands/commands.h"
#include "cli/logs/log_study.h"
#include "common/base/names.h"
#include "learner/config/model_reader.h"
#include "storage/checkpoint.h"

namespace fedbandit {
namespace {

// Learns here, under the server's definition, and has the server restore the result. The server
// thus needs nothing but its checkpoint routes, and saves what it had as for any restore.
struct WarmStart {
  AdminClient client;
  LogFile log;
  std::string model = "default";
  bool replace = false;

  void run() const {
    check_plain_name(model, "--model");
    const WallTime now = Now::read().wall;
    const std::string name = std::format("warm-start-{}", now.time_since_epoch().count());
    const std::string target = "/v1/checkpoints/" + name;
    const std::string definition = checked_definition();
    client.send({.method = "PUT", .target = target + "?model=" + model});
    const std::string present = client.send({.target = target});
    client.send({.method = "DELETE", .target = target});
    // A node that follows a coordinator refuses this, which is best known before the work.
    upload("PUT", "/v1/models?dry_run=true", present);

    Checkpoint checkpoint = decode_checkpoint(present);
    const LogCounts counts = learn(checkpoint);
    if (checked_definition() != definition) {
      throw Error("the model was changed while the log was read; run this again");
    }
    upload("POST", "/v1/checkpoints", encode_checkpoint(checkpoint));
    const Reply restored(
        client.send({.method = "POST", .target = target + "/restore?model=" + model}));
    std::print("{} starts from {} events ({} with no reward left out), kept as checkpoint {}.\n{}",
               model, counts.events, counts.left_out, name, describe_undo(restored));
  }

  // Throws Error if the model has learning that the user did not ask to replace.
  [[nodiscard]] std::string checked_definition() const {
    const Reply report(client.send({.target = "/v1/models/" + model}));
    if (const double decisions = report["decisions"].number(); decisions > 0 && !replace) {
      throw Error(std::format(
          "{} has learnt from {:.0f} decisions already; add --replace to save that as a "
          "checkpoint and start over from the log",
          model, decisions));
    }
    return report["definition"].text();
  }

  void upload(std::string method, std::string target, std::string_view checkpoint) const {
    client.send({.method = std::move(method),
                 .target = std::move(target),
                 .body = checkpoint,
                 .content_type = "application/octet-stream"});
  }

  // Puts what the log teaches in place of the checkpoint's statistics.
  LogCounts learn(Checkpoint& checkpoint) const {
    Checkpoint::Part& part = checkpoint.models.at(0);
    const auto definition = std::make_shared<ModelDefinition>(*parse_model(part.source));
    // Being frozen stops a model learning from its traffic, not from this.
    if (definition->mode == Mode::frozen) definition->mode = Mode::live;
    // Plain EXP4 takes advice that was never tried to have earned the most.
    definition->algorithm = Algorithm::exp4_centred;
    LocalStatistics statistics;
    Model learner(definition, statistics);
    const LogCounts counts = study_log(log, {}, learner, Learning::hopeful, [](const Review&) {});
    part.statistics = cluster_view(statistics);
    checkpoint.info.rewards = learner.summary().rewards;
    checkpoint.info.lacks.clear();
    return counts;
  }
};

}  // namespace

void add_warm_start_command(Command model) {
  const auto state = std::make_shared<WarmStart>();
  const Command command =
      model.subcommand("warm-start", "Have a model learn from a log before its first request",
                       {"fedbandit model warm-start decisions.jsonl --at 127.0.0.1:7480"});
  add_log_file_options(command, state->log);
  state->client.add_flags(command);
  command.option("--model", state->model, "NAME", "The model that is to learn");
  command.toggle("--replace", state->replace, "Start over if it has learnt, saving that first");
  command.on_run([state] { state->run(); });
}

}  // namespace fedbandit
