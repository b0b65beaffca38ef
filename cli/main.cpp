#include "cli/commands.h"

int main(int argc, char** argv) {
  using namespace fedbandit;
  return run_command_line(argc, argv, FEDBANDIT_VERSION, []([[maybe_unused]] Command program) {
  });
}
