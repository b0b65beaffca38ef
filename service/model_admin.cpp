#include "service/model_admin.h"

#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "learner/config/model_reader.h"

namespace fedbandit {

void ModelAdmin::start(const Config& config, bool from_file) {
  const bool has_models = host_.models().begin() != host_.models().end();
  for (const Definition& wanted : config.models) {
    if (has_models && !from_file) break;
    const LocalModel* existing = host_.models().find(wanted->name());
    if (existing == nullptr) {
      host_.define(wanted);
    } else if (existing->definition()->fingerprint != wanted->fingerprint) {
      spdlog::warn(
          "model {} keeps its stored definition, though the configuration differs ({}); "
          "`fedbandit model apply` changes it",
          wanted->name(), absl::StrJoin(describe_changes(*existing->definition(), *wanted), "; "));
    }
  }
  host_.commit({});
  checkpointed_revision_ = host_.revision();
}

void ModelAdmin::run_periodic(Now now) {
  if (host_.follows() || host_.revision() == checkpointed_revision_) return;
  checkpoints_.create_periodic(now.wall);
  checkpointed_revision_ = host_.revision();
  expire_names(now.steady);
}

void ModelAdmin::expire_names(Duration now) {
  // A node that is away may be using names that look idle from here.
  if (!host_.lagging_nodes().empty()) return;
  std::erase_if(sweeps_, [this](const auto& named) { return !host_.models().find(named.first); });
  for (const auto& [name, local] : host_.models()) {
    Sweep& sweep = sweeps_[name];
    if (now < sweep.due || local.definition()->mode == Mode::frozen) continue;
    sweep.due = now + std::max(name_expiry_, local.definition()->reward_window);
    if (const BlockNames idle = local.model->idle_names(sweep.use); !idle.empty()) {
      spdlog::info("model {} has no room for more names, so its idle ones expire", name);
      host_.drop_blocks(name, idle);
    }
  }
  host_.commit({});
}

ChangeReport ModelAdmin::restore(const std::string& name, const OneModel& model, WallTime now) {
  require_authority();
  Checkpoint checkpoint = checkpoints_.read(name, model);
  std::vector<Definition> definitions;
  definitions.reserve(checkpoint.models.size());
  for (const auto& part : checkpoint.models) definitions.push_back(parse_model(part.source));

  WriteBatch batch;
  ChangeReport report{.drops_learning = true,
                      .saved_as = checkpoints_.save_present("before-restore", now, batch)};
  const std::vector<std::string> others = models_other_than(definitions);
  for (std::size_t i = 0; i < definitions.size(); ++i) {
    host_.restore(definitions[i], std::move(checkpoint.models[i].statistics));
    report.lines.push_back(definitions[i]->name() + ": restored");
  }
  const bool everything = (checkpoint.info.whole && !model) || others.empty();
  if (everything) {
    for (const std::string& other : others) {
      host_.remove(other);
      report.lines.push_back(other + ": removed, as the checkpoint does not hold it");
    }
    host_.refound();
  }
  sweeps_.clear();
  host_.commit(std::move(batch));
  spdlog::info("restored checkpoint {}; {} undoes that", name, report.saved_as);
  return report;
}

ChangeReport ModelAdmin::apply(const std::vector<Definition>& wanted, bool dry_run, WallTime now) {
  require_authority();
  ChangeReport report;
  std::vector<Definition> changed;
  for (const Definition& definition : wanted) {
    const LocalModel* existing = host_.models().find(definition->name());
    if (existing != nullptr && existing->definition()->fingerprint == definition->fingerprint)
      continue;
    changed.push_back(definition);
    if (existing == nullptr) {
      report.lines.push_back(definition->name() + ": added");
      continue;
    }
    for (const std::string& line : describe_changes(*existing->definition(), *definition)) {
      report.lines.push_back(definition->name() + ": " + line);
    }
    report.drops_learning |= drops_learning(*existing->definition(), *definition);
  }
  const std::vector<std::string> removed = models_other_than(wanted);
  for (const std::string& name : removed)
    report.lines.push_back(name + ": removed, with its learning");
  report.drops_learning |= !removed.empty();
  if (dry_run) return report;

  WriteBatch batch;
  if (report.drops_learning)
    report.saved_as = checkpoints_.save_present("before-apply", now, batch);
  for (const std::string& name : removed) host_.remove(name);
  for (const Definition& definition : changed) host_.define(definition);
  host_.commit(std::move(batch));
  for (const std::string& line : report.lines) spdlog::info("model {}", line);
  return report;
}

std::vector<std::string> ModelAdmin::models_other_than(const std::vector<Definition>& kept) const {
  std::vector<std::string> others;
  for (const auto& named : host_.models()) {
    const auto same = [&](const Definition& definition) {
      return definition->name() == named.first;
    };
    if (std::ranges::none_of(kept, same)) others.push_back(named.first);
  }
  return others;
}

void ModelAdmin::require_authority() const {
  if (const auto coordinator = host_.follows()) {
    throw Error(Code::conflict, "this node follows the coordinator at " + *coordinator +
                                    "; give --at the coordinator's --http address instead");
  }
}

}  // namespace fedbandit
