
#include <memory>
#include <print>

#include "cli/admin/admin_client.h"
#include "cli/admin/status_report.h"
#include "cli/commands/commands.h"
#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

struct StatusOptions {
  AdminClient client;
  bool json = false;
  bool check = false;
};

void print_status(const StatusOptions& options) {
  if (options.check) {
    options.client.send({.target = "/readyz"});
    return std::println("ready");
  }
  const std::string process = options.client.send({.target = "/v1/status"});
  const std::string shortlist = options.json ? "" : "?experts=15";
  std::vector<std::string> models;
  for (const Reply& name : Reply(process)["models"].items()) {
    models.push_back(options.client.send({.target = "/v1/models/" + name.text() + shortlist}));
  }
  if (options.json) {
    std::string out;
    JsonWriter json(out);
    json.begin_object().key("process").raw(process).key("models").begin_array();
    for (const std::string& model : models) json.raw(model);
    json.end_array().end_object();
    return std::println("{}", out);
  }
  std::print("{}", describe_process(Reply(process)));
  for (const std::string& model : models) std::print("\n{}", describe_model(Reply(model)));
}

}  // namespace

void add_status_command(Command program) {
  const auto options = std::make_shared<StatusOptions>();
  const Command command = program.subcommand(
      "status", "Show a node or the coordinator, and what it has learnt",
      {"fedbandit status --at 127.0.0.1:7480", "fedbandit status --at 127.0.0.1:7481 --json"});
  options->client.add_flags(command);
  command.toggle("--json", options->json, "Print one JSON object");
  command.toggle("--check", options->check, "Only succeed if it is ready; needs no token");
  command.on_run([options] { print_status(*options); });
}

}  // namespace fedbandit
