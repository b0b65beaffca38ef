#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace fedbandit;
  return run_command_line(argc, argv, FEDBANDIT_VERSION, [](Command program) {
    add_stream_command(program);
    add_replay_command(program);
  });
}
