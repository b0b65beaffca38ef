
#include <format>
#include <memory>
#include <print>

#include "cli/admin/admin_client.h"
#include "cli/admin/status_report.h"
#include "cli/commands/commands.h"
#include "cli/terminal/table.h"
#include "common/base/files.h"
#include "common/net/router.h"

namespace fedbandit {
namespace {

struct Checkpoints {
  AdminClient client;
  std::string name;
  std::string file;
  std::string model;
  bool json = false;

  [[nodiscard]] std::string target(std::string_view action = "") const {
    return std::format("/v1/checkpoints/{}{}{}", percent_encode(name), action,
                       query_string({{"model", model}}));
  }

  // Prints the reply as it is with --json, and otherwise as `describe` puts it.
  void report(const HttpCall& call,
              const std::function<std::string(const Reply&)>& describe) const {
    const std::string body = client.send(call);
    std::print("{}", json ? body + "\n" : describe(Reply(body)));
  }

  void list() const {
    report({.target = "/v1/checkpoints" + query_string({{"model", model}})},
           [](const Reply& reply) -> std::string {
             const std::vector<Reply> all = reply["checkpoints"].items();
             if (all.empty()) return "There is no checkpoint yet.\n";
             Table table({{"Name"},
                          {"Kind"},
                          {"Created"},
                          {"Rewards", Table::Align::right},
                          {"Models"},
                          {"Lacks"}});
             for (const Reply& one : all) {
               table.add_row({one["name"].text(), one["kind"].text(), short_time(one["created_at"]),
                              std::format("{:.0f}", one["rewards"].number()),
                              one["models"].joined(), one["lacks"].joined()});
             }
             return table.render();
           });
  }

  static std::string describe_new(const Reply& checkpoint) {
    const std::string lacks = printable(checkpoint["lacks"].joined());
    return std::format("Checkpoint {} holds {} after {:.0f} rewards.\n{}",
                       checkpoint["name"].text(), printable(checkpoint["models"].joined()),
                       checkpoint["rewards"].number(),
                       lacks.empty() ? "" : "It may lack the latest learning of " + lacks + ".\n");
  }

  void create() const { report({.method = "PUT", .target = target()}, describe_new); }

  void restore() const {
    report({.method = "POST", .target = target("/restore")},
           [](const Reply& reply) { return describe_change_list(reply) + describe_undo(reply); });
  }

  void remove() const {
    if (!model.empty()) throw Error("--model: a checkpoint is deleted whole, so leave it out");
    report({.method = "DELETE", .target = target()},
           [this](const Reply&) { return "Deleted " + name + ".\n"; });
  }

  void export_file() const {
    const std::string bytes = client.send({.target = target()});
    write_file(file, bytes);
    std::println(stderr, "Exported {} ({} bytes).", name, bytes.size());
  }

  void import_file() const {
    const std::string bytes = read_file(file, std::size_t{1} << 31, "export one model at a time");
    report({.method = "POST",
            .target = "/v1/checkpoints" + query_string({{"name", name}, {"model", model}}),
            .body = bytes,
            .content_type = "application/octet-stream"},
           describe_new);
  }
};

}  // namespace

void add_checkpoint_command(Command program) {
  const auto state = std::make_shared<Checkpoints>();
  const Command command =
      program.subcommand("checkpoint", "Save, restore and move what has been learnt");
  const auto add = [&](const char* verb, const char* operands, const char* summary,
                       void (Checkpoints::*run)() const) {
    const Command action = command.subcommand(
        verb, summary,
        {std::format("fedbandit checkpoint {}{} --at 127.0.0.1:7480", verb, operands)});
    state->client.add_flags(action);
    action.option("--model", state->model, "NAME", "Only this model");
    action.toggle("--json", state->json, "Print the reply as JSON");
    action.on_run([state, run] { (*state.*run)(); });
    return action;
  };
  const auto named = [&](Command action) {
    action.option("NAME", state->name, "", "The checkpoint").required();
    return action;
  };
  add("list", "", "List the checkpoints, oldest first", &Checkpoints::list);
  named(add("create", " monday", "Save the present under a name", &Checkpoints::create));
  named(add("restore", " monday", "Go back to a checkpoint on every node, saving the present first",
            &Checkpoints::restore));
  named(add("export", " monday monday.ckpt", "Write a checkpoint to a file",
            &Checkpoints::export_file))
      .option("FILE", state->file, "", "Where to write it, or - for standard output")
      .required();
  const Command import =
      add("import", " monday.ckpt", "Add a checkpoint from a file, without restoring it",
          &Checkpoints::import_file);
  import.option("FILE", state->file, "", "An exported checkpoint, or - for standard input")
      .required();
  import.option("--name", state->name, "NAME", "Another name for it");
  named(add("delete", " monday", "Delete a checkpoint", &Checkpoints::remove));
}

}  // namespace fedbandit
