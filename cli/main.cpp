#include "cli/commands/commands.h"
#include "common/base/version.h"

int main(int argc, char** argv) {
  using namespace fedbandit;
  return run_command_line(argc, argv, version(), [](Command program) {
    add_node_command(program);
    add_coordinator_command(program);
    add_stream_command(program);
    add_replay_command(program);
    add_status_command(program);
    add_checkpoint_command(program);
    add_model_command(program);
    add_log_command(program);
    add_evaluate_command(program);
    add_revoke_command(program);
  });
}
