#include "service/checkpoint_manager.h"

#include <absl/strings/str_join.h>

#include <format>

#include "learner/config/model_reader.h"

namespace fedbandit {
namespace {

Checkpoint narrowed(Checkpoint checkpoint, const OneModel& model) {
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

Checkpoint CheckpointManager::read(const std::string& name, const OneModel& model) const {
  return narrowed(checkpoints_.read(name), model);
}

Checkpoint CheckpointManager::capture(std::string name, CheckpointKind kind, const OneModel& model,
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

CheckpointInfo CheckpointManager::store(Checkpoint checkpoint) {
  CheckpointInfo info = checkpoint.info;
  WriteBatch batch;
  checkpoints_.add(std::move(checkpoint), batch);
  host_.commit(std::move(batch));
  return info;
}

std::string CheckpointManager::unused_name(std::string_view reason, WallTime now) const {
  const std::string stem =
      std::format("{}-{:%Y%m%d-%H%M%S}", reason, std::chrono::floor<std::chrono::seconds>(now));
  std::string name = stem;
  for (int copy = 2; checkpoints_.contains(name); ++copy) name = std::format("{}-{}", stem, copy);
  return name;
}

CheckpointInfo CheckpointManager::create(const std::string& name, const OneModel& model,
                                         WallTime now) {
  return store(capture(name, CheckpointKind::named, model, now));
}

void CheckpointManager::create_periodic(WallTime now) {
  store(capture(unused_name("auto", now), CheckpointKind::periodic, std::nullopt, now));
}

std::string CheckpointManager::save_present(std::string_view reason, WallTime now,
                                            WriteBatch& batch) {
  std::string name = unused_name(reason, now);
  checkpoints_.add(capture(name, CheckpointKind::safety, std::nullopt, now), batch);
  return name;
}

void CheckpointManager::remove(const std::string& name) {
  WriteBatch batch;
  checkpoints_.remove(name, batch);
  host_.commit(std::move(batch));
}

std::string CheckpointManager::export_file(const std::string& name, const OneModel& model) const {
  return encode_checkpoint(read(name, model));
}

CheckpointInfo CheckpointManager::import_file(std::string_view file,
                                              const std::optional<std::string>& name,
                                              const OneModel& model) {
  Checkpoint checkpoint = narrowed(decode_checkpoint(file), model);
  // Better refused now than on the day that it is needed.
  for (const Checkpoint::Part& part : checkpoint.models) parse_model(part.source);
  checkpoint.info.name = name.value_or(checkpoint.info.name);
  checkpoint.info.kind = CheckpointKind::named;
  return store(std::move(checkpoint));
}

}  // namespace fedbandit
