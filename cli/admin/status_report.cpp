#include "cli/admin/status_report.h"

#include <algorithm>
#include <format>

#include "cli/terminal/table.h"

namespace fedbandit {
namespace {

constexpr auto kRight = Table::Align::right;

std::string describe_link(const Reply& link) {
  std::string text =
      std::format("Coordinator {}: {}", link["coordinator"].text(), link["state"].text());
  if (link.has("last_merge_at")) text += ", last merge " + short_time(link["last_merge_at"]);
  if (link.has("problem")) text += "\n  " + printable(link["problem"].text());
  return text + "\n";
}

std::string describe_nodes(std::vector<Reply> nodes) {
  if (nodes.empty()) return "No node has joined yet.\n";
  std::ranges::sort(nodes, {}, [](const Reply& node) { return node["name"].text(); });
  Table table({{"Node"}, {"State"}, {"Decisions/s", kRight}, {"Last merge"}, {"Address"}, {"Key"}});
  for (const Reply& node : nodes) {
    table.add_row({node["name"].text(), node["state"].text(),
                   std::format("{:.0f}", node["decisions_per_second"].number()),
                   short_time(node["last_merge_at"]), node["address"].text(),
                   node["key"].text().substr(0, 12)});
  }
  return "\n" + table.render();
}

std::string describe_estimate(const Reply& estimate) {
  if (estimate["reliability"].text() != "sound") {
    return "cannot tell: " + estimate["reliability"].text();
  }
  return std::format("{:.4f} ({:.4f} to {:.4f})", estimate["value"].number(),
                     estimate["low"].number(), estimate["high"].number());
}

std::string describe_experts(const Reply& model) {
  std::vector<Reply> experts = model["experts"].items();
  const bool with_lift = model.has("baseline");
  if (experts.empty()) return "No expert has advised yet.\n";
  std::ranges::stable_sort(experts, std::greater(),
                           [](const Reply& e) { return e["weight"].number(); });
  std::vector<Table::Column> columns{{"Expert"}, {"Weight", kRight}, {"Would earn (95% interval)"}};
  if (with_lift) columns.push_back({"Lift over the baseline"});
  Table table(columns);
  for (const Reply& expert : experts) {
    std::vector cells{expert["name"].text(), std::format("{:.4f}", expert["weight"].number()),
                      describe_estimate(expert["estimate"])};
    if (with_lift) cells.push_back(expert.has("lift") ? describe_estimate(expert["lift"]) : "");
    table.add_row(std::move(cells));
  }
  const double more = model["expert_count"].number() - static_cast<double>(experts.size());
  return table.render() +
         (more > 0 ? std::format("and {:.0f} more; --json lists them all\n", more) : "");
}

}  // namespace

std::string short_time(const Reply& time) {
  const std::string text = time.text();
  return text.substr(0, 10) + " " + text.substr(11, 8) + " UTC";
}

std::string describe_change_list(const Reply& report) {
  std::string text;
  for (const Reply& line : report["changes"].items()) text += printable(line.text()) + "\n";
  return text;
}

std::string describe_undo(const Reply& report) {
  if (!report.has("saved_as")) return "";
  return "To undo this, restore checkpoint " + report["saved_as"].text() + ".\n";
}

std::string describe_process(const Reply& status) {
  std::string text = std::format(
      "fedbandit {} {}{}: {}\n", status["version"].text(), status["role"].text(),
      status.has("name") ? " " + status["name"].text() : "",
      status["ready"].truth() ? "ready" : "not ready: " + printable(status["problem"].text()));
  if (status.has("pending_decisions")) {
    text += std::format("{:.0f} decisions await a reward\n", status["pending_decisions"].number());
  }
  if (status.has("certificate_expires_at")) {
    text += "The certificate is valid until " + short_time(status["certificate_expires_at"]) + "\n";
  }
  if (status.has("link")) text += describe_link(status["link"]);
  if (status.has("nodes")) text += describe_nodes(status["nodes"].items());
  return text;
}

std::string describe_model(const Reply& model) {
  std::string text =
      std::format("Model {} ({}): {:.0f} decisions, {:.0f} rewards", model["name"].text(),
                  model["mode"].text(), model["decisions"].number(), model["rewards"].number());
  if (model["decisions"].number() > 0) {
    text += std::format(
        ", mean reward {:.4f}\nExperts' disagreement S {:.2f}, so a regret bound of {:.0f}",
        model["mean_reward"].number(), model["disagreement"].number(),
        model["regret_bound"].number());
  }
  if (model.has("lift")) {
    text += std::format("\nLift over {}: {}", printable(model["baseline"].text()),
                        describe_estimate(model["lift"]));
  }
  return text + "\n\n" + describe_experts(model);
}

}  // namespace fedbandit
