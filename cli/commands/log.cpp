#include <memory>

#include "cli/admin/admin_client.h"
#include "cli/commands/commands.h"
#include "common/base/error.h"
#include "common/base/files.h"

namespace fedbandit {
namespace {

struct LogExportOptions {
  AdminClient client;
  std::string format = "jsonl";
  std::string model;
  std::string from;
  std::string to;
};

void export_log(const LogExportOptions& options) {
  const std::string query = query_string({{"format", options.format},
                                          {"model", options.model},
                                          {"from", options.from},
                                          {"to", options.to}});
  try {
    options.client.send({.target = "/v1/log" + query,
                         .on_body = [](std::string_view piece) { write_file("-", piece); }});
  } catch (const Error& error) {
    if (error.code() != Code::not_found || std::string_view(error.what()).starts_with("model")) {
      throw;
    }
    throw Error("--at: only nodes keep decisions; export from each node, not the coordinator");
  }
}

}  // namespace

void add_log_command(Command program) {
  const auto options = std::make_shared<LogExportOptions>();
  const Command command =
      program.subcommand("log", "Read the decisions that a node has kept")
          .subcommand("export", "Print each decision with its reward, oldest first",
                      {"(umask 077; fedbandit log export --at 127.0.0.1:7481 > decisions.jsonl)",
                       "fedbandit log export --at 127.0.0.1:7481 --format dsjson --from 24h"});
  options->client.add_flags(command);
  command.option("--format", options->format, "FORMAT", "JSON Lines, or Vowpal Wabbit's DSJSON")
      .one_of({"jsonl", "dsjson"});
  command.option("--model", options->model, "NAME", "Only this model's decisions");
  command.option("--from", options->from, "TIME",
                 "From this time on: 2027-01-02T09:30:00Z, 2027-01-02, or 90m for that long ago");
  command.option("--to", options->to, "TIME", "Only before this time");
  command.on_run([options] { export_log(*options); });
}

}  // namespace fedbandit
