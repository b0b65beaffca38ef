#include "tests/simulation/centre.h"

#include <format>

namespace fedbandit::simulation {

Config Models::config() const {
  const auto model = [this](std::string_view name, std::string_view own, bool learns) {
    return std::format(
        "[models.{}]\nreward_window = '{}s'\nreward_range = [0, {}]\ndefault_reward = {}\n{}\n"
        "experts = [{{ kind = 'supplied' }}{}{}]\n",
        name, window_seconds, best_reward, skips ? "'skip'" : "0", own,
        has_constant ? ", { kind = 'constant' }" : "", learns ? ", { kind = 'learned' }" : "");
  };
  return parse_config("merge_interval = '500ms'\ncheckpoint_keep = 3\n" +
                      model("plain", "algorithm = 'exp4'\neta = 0.01", false) +
                      model("centred", "", has_learned) +
                      (has_extra_model ? model("extra", "partition_by = 'day'", false) : ""));
}

void Centre::start() {
  if (process_) return;
  truth_ = drive_.open();
  const bool blank = truth_.models.empty();
  process_ = std::make_unique<CoordinatorProcess>(drive_.store, config_, history_.dice.bits() | 1);
  if (blank) {
    begin_missing_lines();
    for (const auto& [name, model] : truth_.models) history_.blank_lines.insert(model.line);
  }
  check();
}

void Centre::cut_power() {
  kill();
  drive_.store.lose_power(history_.dice.below(drive_.store.unsynced_batches() + 1));
}

void Centre::wipe() {
  kill();
  drive_.store = {};
  needs_recovery_ = ever_lost_ = true;
}

void Centre::copy_disk() { copy_ = drive_.store; }

void Centre::roll_back() {
  if (!copy_) return;
  wipe();
  drive_.store = *copy_;
}

void Centre::write() {
  if (!process_) return;
  process_->disk.write_one();
  stamp();
}

void Centre::sync() {
  if (!process_) return;
  process_->disk.sync();
  stamp();
}

void Centre::receive(const Message& request) {
  if (!process_) return;
  const bool heard = !process_->disk.fault();
  const auto ledger = std::make_shared<LedgerTruth>();
  process_->handler.take(
      {request.key, "somewhere"}, request.bytes, history_.now,
      [this, node = request.node, ledger](std::string_view bytes) {
        network_.push_back({.node = node, .bytes = std::string(bytes), .ledger = ledger});
      });
  if (!heard) return;
  const Verdict verdict = process_->members.members().at(request.key).verdict;
  require(verdict == Verdict::merged || (verdict == Verdict::estranged && ever_lost_),
          "a coordinator that has kept its disk takes every merge");
  if (verdict == Verdict::estranged) ++history_.seen["node estranged"];
  for (const auto& [name, offered] : request.offered) {
    if (verdict != Verdict::merged) break;
    const auto model = truth_.models.find(name);
    const bool current = model != truth_.models.end() && model->second.line == offered.line;
    for (const FactId id : offered.sealed) {
      const bool is_new = truth_.received.insert(id).second;
      if (is_new && current) model->second.counted.push_back(id);
      if (!is_new || !current)
        ++history_.seen[is_new ? "delta from before a restore" : "repeated delta"];
    }
  }
  ledger->models = truth_.models;
  process_->handler.flush();
  stamp();
}

bool Centre::prepare() {
  if (!process_ || process_->disk.fault()) return false;
  check();
  return true;
}

void Centre::checkpoint() {
  if (!prepare()) return;
  process_->admin.run_periodic(history_.now);
  const std::string name = std::format("named-{}", checkpoints_.size());
  process_->checkpoints.create(name, std::nullopt, history_.now.wall);
  checkpoints_[name] = truth_.models;
  check();
}

void Centre::restore() {
  if (checkpoints_.empty() || !prepare()) return;
  const auto& [name, models] = history_.dice.pick(checkpoints_);
  OneModel model;
  if (history_.dice.one_in(2)) model = history_.dice.pick(models).first;
  try {
    restore(name, model);
  } catch (const Error& error) {
    require(error.code() == Code::not_found || error.code() == Code::unavailable,
            "a checkpoint is whole, or else lost in a crash or not yet written");
  }
}

void Centre::restore(const std::string& name, const OneModel& model) {
  process_->admin.restore(name, model, history_.now.wall);
  if (!model) truth_.models.clear();
  for (const auto& [model_name, saved] : checkpoints_.at(name)) {
    if (!model || model_name == *model)
      truth_.models[model_name] = {++history_.lines, saved.counted};
  }
  ever_restored_ = true;
  ++history_.seen[model ? "one model restored" : "all models restored"];
  check();
}

void Centre::change_models() {
  if (!prepare()) return;
  Dice& dice = history_.dice;
  models_.window_seconds = 2 + static_cast<int>(dice.below(6));
  models_.best_reward += dice.one_in(4) ? 1 : 0;
  models_.skips = dice.one_in(3);
  models_.has_constant = dice.one_in(2);
  models_.has_extra_model = dice.one_in(2);
  process_->admin.apply(models_.config().models, false, history_.now.wall);
  if (!models_.has_extra_model) ever_restored_ |= truth_.models.erase("extra") != 0;
  begin_missing_lines();
  check();
}

void Centre::begin_missing_lines() {
  for (const auto& [name, local] : process_->models()) {
    if (!truth_.models.contains(name)) truth_.models[name].line = ++history_.lines;
  }
}

void Centre::recover_from(Site& site) {
  if (!site.process() || !prepare()) return;
  site.process()->disk.set_full(false);
  process_->disk.set_full(false);
  const std::string name = std::format("rescued-{}", checkpoints_.size());
  process_->checkpoints.import_file(site.export_checkpoint(name), std::nullopt, std::nullopt);
  for (const auto& [model, own] : site.truth().models)
    checkpoints_[name][model].counted = own.all();
  stamp();
  while (process_->disk.has_unwritten()) write();
  restore(name, std::nullopt);
  while (process_->disk.has_unwritten()) write();
  sync();
  needs_recovery_ = false;
}

void Centre::check() {
  process_->host.commit({});
  stamp();
  for (const auto& [name, model] : truth_.models) {
    history_.check(process_->models().at(name), model.counted);
  }
}

}  // namespace fedbandit::simulation
