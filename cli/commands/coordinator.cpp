#include <memory>

#include "cli/commands/commands.h"
#include "cli/commands/server_flags.h"
#include "coordinator/coordinator_server.h"

namespace fedbandit {

void add_coordinator_command(Command program) {
  const auto options = std::make_shared<ServerOptions>(ServerOptions{
      .data = "fedbandit-coordinator", .listen = "127.0.0.1:7400", .http = "127.0.0.1:7480"});
  const Command command =
      program.subcommand("coordinator", "Merge what the nodes learn, and keep checkpoints",
                         {"fedbandit coordinator --data ./hub",
                          "fedbandit coordinator --listen 0.0.0.0:7400 --config models.toml"});
  add_server_flags(command, *options, "Where nodes connect");
  command.on_run([options] { run_coordinator(*options); });
}

}  // namespace fedbandit
