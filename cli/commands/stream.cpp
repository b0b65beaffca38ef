#include <absl/strings/str_split.h>

#include <cstdio>
#include <format>
#include <memory>
#include <print>

#include "cli/admin/client_flags.h"
#include "cli/commands/commands.h"
#include "cli/events/offered_rewards.h"
#include "cli/replay/reward_report.h"
#include "cli/stream/streamer.h"
#include "cli/terminal/progress_bar.h"
#include "common/base/time_text.h"

namespace fedbandit {
namespace {

struct StreamOptions {
  EventFile file;
  std::string to = "127.0.0.1:7401";
  ClientFlags client;
  StreamSettings settings;
  bool json = false;
};

struct StreamTotals {
  RewardReport report;
  std::uint64_t decisions_printed = 0;
  std::uint64_t rewards_dropped = 0;  // By a restore, or for being late.
  std::uint64_t reward_lines = 0;
  std::uint64_t reward_lines_refused = 0;
};

void print_decision(const StreamedEvent& streamed) {
  std::string line;
  JsonWriter json(line);
  json.begin_object().field("id", streamed.id).field("action", streamed.action);
  json.field("probability", streamed.probability).field("node", streamed.node_name);
  json.field("expires_at", time_text(streamed.expires_at)).end_object();
  std::println("{}", line);
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

void record(const StreamedEvent& streamed, StreamTotals& totals) {
  const Event& event = streamed.event;
  if (event.kind == Event::Kind::rewarded) {
    totals.report.add(event.reward_of(streamed.action), uniform_reward(event, streamed.query));
    totals.rewards_dropped += streamed.rejection ? 1 : 0;
  } else if (event.kind == Event::Kind::unrewarded) {
    totals.report.add(0, std::nullopt);
    ++totals.decisions_printed;
    print_decision(streamed);
  } else {
    ++totals.reward_lines;
    if (!streamed.rejection) return;
    ++totals.reward_lines_refused;
    warn(streamed.rejection->what());
  }
}

StreamTotals stream_file(const StreamOptions& options) {
  StreamSettings settings = options.settings;
  settings.client = options.client.settings();
  for (const std::string_view address : absl::StrSplit(options.to, ',')) {
    settings.nodes.push_back(Address::parse(std::string{absl::StripAsciiWhitespace(address)}));
  }
  Streamer streamer(settings);
  const std::unique_ptr<EventSource> events = open_events(options.file, kStreamLimits);
  StreamTotals totals;
  ProgressBar progress;
  const auto on_done = [&](const StreamedEvent& streamed) {
    record(streamed, totals);
    // A bar would be drawn in among the decisions.
    if (totals.decisions_printed == 0) progress.update(totals.report.events(), events->progress());
  };
  streamer.play(*events, {on_done, flush_output});
  totals.report.finish();
  if (totals.report.events() + totals.reward_lines == 0) {
    throw events->error_at(1, "there are no events in the file");
  }
  return totals;
}

void run_stream(const StreamOptions& options) {
  const StreamTotals totals = stream_file(options);
  if (options.json) {
    std::string text;
    JsonWriter json(text);
    totals.report.write_fields(json.begin_object());
    json.field("reward_lines", totals.reward_lines).end_object();
    std::println("{}", text);
  } else if (totals.report.events() > totals.decisions_printed) {
    // Once decisions have gone to standard output, it holds JSON Lines and nothing else.
    std::print(totals.decisions_printed == 0 ? stdout : stderr, "{}", totals.report.render());
  }
  flush_output();
  if (totals.rewards_dropped > 0) {
    warn(std::format("{} rewards came after a restore or after their window, and were not learnt",
                     totals.rewards_dropped));
  }
  if (totals.reward_lines_refused > 0) {
    throw Error(std::format("{} of {} reward lines were refused", totals.reward_lines_refused,
                            totals.reward_lines));
  }
}

}  // namespace

void add_stream_command(Command program) {
  const auto options = std::make_shared<StreamOptions>();
  const Command command = program.subcommand(
      "stream", "Send a file of events to running nodes, and reward each decision from it",
      {"fedbandit stream table.csv --label class --to 127.0.0.1:7401",
       "fedbandit stream events.jsonl --to paris:7401,tokyo:7401 --token-file client-token",
       R"(echo '{"actions": ["a", "b"]}' | fedbandit stream -)"});
  add_event_file_options(command, options->file);
  command.option("--to", options->to, "ADDR[,ADDR...]", "The nodes' --listen addresses");
  command.option("--model", options->settings.model, "NAME", "The model to ask");
  command
      .option("--in-flight", options->settings.most_in_flight, "N",
              "The most events awaiting a decision; with 1, each follows the last one's reward")
      .between(1, 4096);
  options->client.add_to(command);
  command.toggle("--json", options->json, "Print the result as one JSON object");
  command.on_run([options] { run_stream(*options); });
}

}  // namespace fedbandit
