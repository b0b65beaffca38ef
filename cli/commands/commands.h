#pragma once

#include "cli/arguments/command.h"

namespace fedbandit {

// One for each file in cli/commands/.
void add_replay_command(Command program);
void add_stream_command(Command program);
void add_node_command(Command program);
void add_coordinator_command(Command program);
void add_status_command(Command program);
void add_checkpoint_command(Command program);
void add_model_command(Command program);
void add_revoke_command(Command program);
void add_log_command(Command program);
void add_evaluate_command(Command program);
void add_warm_start_command(Command model);

}  // namespace fedbandit
