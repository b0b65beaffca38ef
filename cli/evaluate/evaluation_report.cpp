#include "cli/evaluate/evaluation_report.h"

#include <algorithm>
#include <format>

#include "cli/terminal/table.h"
#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

constexpr std::size_t kPoliciesShown = 25;

std::string interval_cell(const Interval& interval) {
  return std::format("{:#.3g} [{:#.3g}, {:#.3g}]", interval.value, interval.low, interval.high);
}

std::string policy_table(std::span<const PolicyResult> results) {
  Table table({{"Policy"},
               {"Events", Table::Align::right},
               {"Effective", Table::Align::right},
               {"IPS"},
               {"Self-normalised"},
               {"Doubly robust"},
               {""}});
  for (const auto& [kind, name, estimates] : results) {
    const bool sound = estimates.reliability == Reliability::sound;
    table.add_row({kind == "expert" ? "expert " + name : name, std::to_string(estimates.events),
                   std::format("{:.0f}", estimates.effective_samples), interval_cell(estimates.ips),
                   interval_cell(estimates.snips), interval_cell(estimates.doubly_robust),
                   sound ? "" : std::format("cannot tell: {}", name_of(estimates.reliability))});
  }
  return table.render();
}

std::string proposal_verdict(const OffPolicyEstimates& proposed, const OffPolicyEstimates& logged) {
  const Interval lift = difference(proposed.snips, logged.snips);
  if (proposed.reliability != Reliability::sound || (lift.low <= 0 && lift.high >= 0)) {
    return "This log cannot tell whether the proposal beats the logged policy.\n";
  }
  return std::format("The proposal would have earned {} than the logged policy: {} an event.\n",
                     lift.value > 0 ? "more" : "less", interval_cell(lift));
}

std::string evaluation_notes(const LogCounts& counts, std::span<const PolicyResult> results) {
  const auto has = [&](Reliability reliability) {
    return std::ranges::any_of(
        results, [&](const auto& result) { return result.estimates.reliability == reliability; });
  };
  std::string notes;
  const auto proposed = std::ranges::find(results, "proposed", &PolicyResult::kind);
  if (proposed != results.end()) {
    notes += proposal_verdict(proposed->estimates, results.front().estimates);
  }
  if (has(Reliability::too_few)) {
    notes += "Too few decisions: the policy rarely agrees with the log. A longer log would help.\n";
  }
  if (has(Reliability::unsupported)) {
    notes += "Advice not tried: the logger seldom or never takes some of the policy's choices.\n";
  }
  if (counts.pending > 0) {
    notes += std::format(
        "{} events count with the default reward, though theirs may still come. To leave them "
        "out, export with --to at least one reward_window ago.\n",
        counts.pending);
  }
  if (counts.left_out > 0) {
    notes += std::format("{} more events have no reward, and were left out.\n", counts.left_out);
  }
  return notes.empty() ? "" : "\n" + notes;
}

void write_bounds(JsonWriter& json, const Interval& interval) {
  json.begin_object().field("value", interval.value);
  json.field("low", interval.low).field("high", interval.high).end_object();
}

}  // namespace

std::string evaluation_text(const LogCounts& counts, std::span<const PolicyResult> results) {
  const auto shown = results.first(std::min(results.size(), kPoliciesShown));
  const std::size_t hidden = results.size() - shown.size();
  return std::format("Mean reward over {} events, with 95% intervals\n\n{}{}{}", counts.events,
                     policy_table(shown),
                     hidden > 0 ? std::format("--json lists {} more experts.\n", hidden) : "",
                     evaluation_notes(counts, shown));
}

std::string evaluation_json(const LogCounts& counts, std::span<const PolicyResult> results) {
  std::string text;
  JsonWriter json(text);
  json.begin_object().field("events", counts.events).field("pending", counts.pending);
  json.field("left_out", counts.left_out).key("policies").begin_array();
  for (const auto& [kind, name, estimates] : results) {
    json.begin_object().field("name", name).field("kind", kind).field("events", estimates.events);
    json.field("effective_samples", estimates.effective_samples);
    json.field("reliability", name_of(estimates.reliability));
    write_bounds(json.key("ips"), estimates.ips);
    write_bounds(json.key("snips"), estimates.snips);
    write_bounds(json.key("doubly_robust"), estimates.doubly_robust);
    json.end_object();
  }
  json.end_array().end_object();
  return text + "\n";
}

}  // namespace fedbandit
