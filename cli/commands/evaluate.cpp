
#include <memory>
#include <print>

#include "cli/commands/commands.h"
#include "cli/commands/model_choice.h"
#include "cli/evaluate/evaluation_report.h"
#include "cli/terminal/progress_bar.h"

namespace fedbandit {
namespace {

// With nothing proposed, the model only passes on the advice that the log holds.
constexpr std::string_view kNoProposal = R"(models.default.experts = [{ kind = "supplied" }])";

struct EvaluateOptions {
  LogFile log;
  std::string config;
  std::string model;
  bool json = false;
};

void run_evaluate(const EvaluateOptions& options) {
  const bool proposes = !options.config.empty();
  if (!proposes && !options.model.empty()) {
    throw Error("--model names a model of --config; --from-model chooses among the log's");
  }
  const Config config = proposes ? load_config(options.config) : parse_config(kNoProposal);
  const Definition definition = chosen_model(config, options.model);
  LocalStatistics statistics;
  Model model(definition, statistics, config.limits);
  Evaluation evaluation({definition->reward_min, definition->reward_max}, proposes,
                        config.limits.named_experts);
  const LogCounts counts =
      study_log(options.log, config.limits, model, proposes ? Learning::cautious : Learning::none,
                [&](const Review& review) { evaluation.add(review); });
  if (!evaluation.has_every_expert()) warn("experts past limits.named_experts were not judged");
  const auto report = options.json ? evaluation_json : evaluation_text;
  std::print("{}", report(counts, evaluation.results()));
}

}  // namespace

void add_evaluate_command(Command program) {
  const auto options = std::make_shared<EvaluateOptions>();
  const Command command = program.subcommand(
      "evaluate", "Estimate from a log what other policies would have earned",
      {"fedbandit evaluate decisions.jsonl --config proposal.toml",
       "fedbandit evaluate clicks.csv --action item --reward click --propensity p"});
  add_log_file_options(command, options->log);
  command.option("--config", options->config, "FILE", "A configuration to judge, with its experts");
  command.option("--model", options->model, "NAME", "Which of its models, if it defines several");
  command.toggle("--json", options->json, "Print the estimates as one JSON object");
  command.on_run([options] { run_evaluate(*options); });
}

}  // namespace fedbandit
