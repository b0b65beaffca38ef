#include "service/custodian.h"

#include <absl/strings/str_join.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

#include "learner/config/model_reader.h"

namespace fedbandit {
namespace {

Checkpoint narrowed(Checkpoint checkpoint, const Custodian::OneModel& model) {
  if (!model) return checkpoint;
  const auto others = std::erase_if(
      checkpoint.models, [&](const Checkpoint::Part& part) { return part.source.name != *model; });
  if (checkpoint.models.empty()) {
    throw Error(Code::not_found,
                std::format("model: checkpoint {} holds {}, not {}", quote(checkpoint.info.name),
                            absl::StrJoin(checkpoint.info.models, ", "), quote(*model)));
  }
  checkpoint.info.models = {*model};
  checkpoint.info.whole = checkpoint.info.whole && others == 0;
  return checkpoint;
}

}  // namespace

void Custodian::start(const Config& config, bool from_file) {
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

Checkpoint Custodian::capture(std::string name, CheckpointKind kind, const OneModel& model,
                              WallTime now) const {
  host_.commit({});
  if (model && host_.models().find(*model) == nullptr) throw no_such_model(*model);
  Checkpoint checkpoint{
      .info = {
          .name = std::move(name), .kind = kind, .created = now, .lacks = host_.lagging_nodes()}};
  for (const auto& [model_name, local] : host_.models()) {
    if (model && model_name != *model) {
      checkpoint.info.whole = false;
      continue;
    }
    checkpoint.info.models.push_back(model_name);
    checkpoint.info.rewards += local.model->summary(0).rewards;
    checkpoint.models.push_back({local.definition()->source, cluster_view(local.statistics)});
  }
  return checkpoint;
}

CheckpointInfo Custodian::store(Checkpoint checkpoint) {
  CheckpointInfo info = checkpoint.info;
  WriteBatch batch;
  checkpoints_.add(std::move(checkpoint), batch);
  host_.commit(std::move(batch));
  return info;
}

std::string Custodian::unused_name(std::string_view reason, WallTime now) const {
  const std::string stem =
      std::format("{}-{:%Y%m%d-%H%M%S}", reason, std::chrono::floor<std::chrono::seconds>(now));
  std::string name = stem;
  for (int copy = 2; checkpoints_.contains(name); ++copy) name = std::format("{}-{}", stem, copy);
  return name;
}

CheckpointInfo Custodian::create(const std::string& name, const OneModel& model, WallTime now) {
  return store(capture(name, CheckpointKind::named, model, now));
}

void Custodian::run_periodic(Now now) {
  if (host_.follows() || host_.revision() == checkpointed_revision_) return;
  store(capture(unused_name("auto", now.wall), CheckpointKind::periodic, std::nullopt, now.wall));
  checkpointed_revision_ = host_.revision();
  expire_names(now.steady);
}

void Custodian::expire_names(Duration now) {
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

std::string Custodian::save_present(std::string_view reason, WallTime now, WriteBatch& batch) {
  std::string name = unused_name(reason, now);
  checkpoints_.add(capture(name, CheckpointKind::safety, std::nullopt, now), batch);
  return name;
}

ChangeReport Custodian::restore(const std::string& name, const OneModel& model, WallTime now) {
  require_authority();
  Checkpoint checkpoint = narrowed(checkpoints_.read(name), model);
  std::vector<Definition> definitions;
  definitions.reserve(checkpoint.models.size());
  for (const auto& part : checkpoint.models) definitions.push_back(parse_model(part.source));

  WriteBatch batch;
  ChangeReport report{.drops_learning = true,
                      .saved_as = save_present("before-restore", now, batch)};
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

void Custodian::remove(const std::string& name) {
  WriteBatch batch;
  checkpoints_.remove(name, batch);
  host_.commit(std::move(batch));
}

std::string Custodian::export_file(const std::string& name, const OneModel& model) const {
  return encode_checkpoint(narrowed(checkpoints_.read(name), model));
}

CheckpointInfo Custodian::import_file(std::string_view file, const std::optional<std::string>& name,
                                      const OneModel& model) {
  Checkpoint checkpoint = narrowed(decode_checkpoint(file), model);
  // Better refused now than on the day that it is needed.
  for (const Checkpoint::Part& part : checkpoint.models) parse_model(part.source);
  checkpoint.info.name = name.value_or(checkpoint.info.name);
  checkpoint.info.kind = CheckpointKind::named;
  return store(std::move(checkpoint));
}

ChangeReport Custodian::apply(const std::vector<Definition>& wanted, bool dry_run, WallTime now) {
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
  if (report.drops_learning) report.saved_as = save_present("before-apply", now, batch);
  for (const std::string& name : removed) host_.remove(name);
  for (const Definition& definition : changed) host_.define(definition);
  host_.commit(std::move(batch));
  for (const std::string& line : report.lines) spdlog::info("model {}", line);
  return report;
}

std::vector<std::string> Custodian::models_other_than(const std::vector<Definition>& kept) const {
  std::vector<std::string> others;
  for (const auto& named : host_.models()) {
    const auto same = [&](const Definition& definition) {
      return definition->name() == named.first;
    };
    if (std::ranges::none_of(kept, same)) others.push_back(named.first);
  }
  return others;
}

void Custodian::require_authority() const {
  if (const auto coordinator = host_.follows()) {
    throw Error(Code::conflict, "this node follows the coordinator at " + *coordinator +
                                    "; give --at the coordinator's --http address instead");
  }
}

}  // namespace fedbandit
