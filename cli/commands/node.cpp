#include <memory>

#include "cli/commands/commands.h"
#include "cli/commands/server_flags.h"
#include "node/node_server.h"

namespace fedbandit {

void add_node_command(Command program) {
  const auto options = std::make_shared<NodeOptions>(NodeOptions{
      .server = {.data = "fedbandit-node", .listen = "127.0.0.1:7401", .http = "127.0.0.1:7481"}});
  const Command command = program.subcommand(
      "node", "Serve decisions and learn from their rewards, alone or in a cluster",
      {"fedbandit node --data ./node",
       "fedbandit node --name paris --coordinator hub:7400 --join-token-file ./join-token"});
  add_server_flags(command, options->server, "Where to serve the stream protocol");
  command.option("--name", options->name, "NAME", "The node's name (default: HOST-PORT)")
      .from_environment();
  command
      .option("--coordinator", options->coordinator, "ADDR", "The coordinator's --listen address")
      .from_environment();
  command
      .option("--threads", options->threads, "N", "Threads for large experts (default: all CPUs)")
      .between(0, 1024)
      .from_environment();
  command.option("--seed", options->seed, "S", "Seeds the node's draws, along with its name")
      .from_environment();
  command.on_run([options] { run_node(*options); });
}

}  // namespace fedbandit
