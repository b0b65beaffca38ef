#include "cli/replay/replay.h"

#include <filesystem>
#include <format>
#include <memory>
#include <print>

#include "cli/commands/commands.h"
#include "cli/commands/model_choice.h"
#include "cli/replay/decision_file.h"
#include "cli/replay/reward_report.h"
#include "cli/terminal/progress_bar.h"
#include "learner/kernels/threads.h"

namespace fedbandit {
namespace {

struct ReplayOptions {
  EventFile file;
  std::string config;
  std::string model;
  std::string decisions;
  std::uint64_t threads = 0;
  ReplaySettings settings;
  bool json = false;
};

std::unique_ptr<DecisionFile> open_decisions(const ReplayOptions& options) {
  if (options.decisions.empty()) return nullptr;
  const std::string events = options.file.path == "-" ? "/dev/stdin" : options.file.path;
  for (const std::string& input : {events, options.config}) {
    std::error_code absent;
    if (std::filesystem::equivalent(options.decisions, input, absent)) {
      throw Error("--decisions would overwrite the input " + quote(input) + "; name another file");
    }
  }
  return std::make_unique<DecisionFile>(options.decisions);
}

ModelSummary play_file(const ReplayOptions& options, RewardReport& report) {
  const Config config = load_config(options.config);
  const Definition model = chosen_model(config, options.model);
  const std::unique_ptr<EventSource> events = open_events(options.file, config.limits);
  const std::unique_ptr<DecisionFile> decisions = open_decisions(options);
  ProgressBar progress;
  std::uint64_t unrewarded = 0;
  const auto on_played = [&](const Played& played) {
    report.add(played.reward, played.uniform_reward);
    if (played.event.kind != Event::Kind::rewarded) ++unrewarded;
    if (decisions) decisions->add(played.action, played.probability);
    progress.update(report.events(), events->progress());
  };
  ModelSummary summary = replay(*events, config, model, options.settings, on_played);
  if (decisions) decisions->flush();
  if (report.events() == 0) throw events->error_at(1, "there are no events in the file");
  if (unrewarded > 0) {
    warn(std::format("{} events had no label or \"rewards\", and earned 0", unrewarded));
  }
  return summary;
}

void run_replay(const ReplayOptions& options) {
  set_thread_count(options.threads);
  RewardReport report;
  const ModelSummary summary = play_file(options, report);
  report.finish();
  if (!options.json) {
    std::print("{}\n{}", report.render(), render_model(summary));
    return;
  }
  std::string text;
  JsonWriter json(text);
  report.write_fields(json.begin_object());
  write_model_fields(json, summary);
  json.end_object();
  std::println("{}", text);
}

}  // namespace

void add_replay_command(Command program) {
  const auto options = std::make_shared<ReplayOptions>();
  ReplaySettings& settings = options->settings;
  const Command command =
      program.subcommand("replay", "Learn from a file of events in one process, with no servers",
                         {"fedbandit replay table.csv --label class",
                          "fedbandit replay events.jsonl.gz --config ads.toml --nodes 8 --json",
                          "fedbandit replay events.jsonl --delay 50 --decisions chosen.jsonl"});
  add_event_file_options(command, options->file);
  command.option("--config", options->config, "FILE", "The configuration, in TOML");
  command.option("--model", options->model, "NAME", "Which model, if it defines several");
  command.option("--nodes", settings.nodes, "N", "Simulated nodes, which merge as real ones do")
      .between(1, 10'000);
  command.option("--seed", settings.seed, "S", "The same seed gives the same result");
  command.option("--rate", settings.rate, "R", "Simulated events a second, which pace the merges")
      .between(1e-3, 1e9);
  command
      .option("--delay", settings.delay, "N", "Rewards other than the default come N events late")
      .between(0, 1e9);
  command.option("--window", settings.window, "N",
                 "Rewards over N events late are lost (default: reward_window at --rate)");
  command.option("--threads", options->threads, "N", "Threads for large banks (default: every CPU)")
      .between(0, 1024);
  command.option("--decisions", options->decisions, "OUT",
                 "Write each event's action and probability, as JSON Lines");
  command.toggle("--json", options->json, "Print the result as one JSON object");
  command.on_run([options] { run_replay(*options); });
}

}  // namespace fedbandit
