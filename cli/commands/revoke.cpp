
#include <memory>
#include <print>

#include "cli/admin/admin_client.h"
#include "cli/admin/reply.h"
#include "cli/commands/commands.h"
#include "common/net/router.h"

namespace fedbandit {

void add_revoke_command(Command program) {
  struct Options {
    AdminClient client;
    std::string node;
  };
  const auto options = std::make_shared<Options>();
  const Command command =
      program.subcommand("revoke", "Shut a node out of the cluster, and replace the join token",
                         {"fedbandit revoke paris --at 127.0.0.1:7480"});
  command.option("NODE", options->node, "", "Its name or its key, as `status` shows them")
      .required();
  options->client.add_flags(command);
  command.on_run([options] {
    const Reply reply(options->client.send(
        {.method = "DELETE", .target = "/v1/nodes/" + percent_encode(options->node)}));
    std::println("Revoked {}. The other nodes carry on; new ones need the new token in {}.",
                 reply["name"].text(), reply["join_token_file"].text());
  });
}

}  // namespace fedbandit
