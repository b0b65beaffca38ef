#include "tests/simulation/site.h"

#include <algorithm>

namespace fedbandit::simulation {
namespace {

std::pair<std::uint64_t, std::uint64_t> newest_delta(const Node& node) {
  const auto& outbox = node.replica().sync_state().outbox;
  if (outbox.empty()) return {};
  return {outbox.back()->origin, outbox.back()->sequence};
}

bool includes(FactIds larger, FactIds smaller) {
  std::ranges::sort(larger);
  std::ranges::sort(smaller);
  return std::ranges::includes(larger, smaller);
}

}  // namespace

Site::Site(std::size_t index, const Config& config, History& history, Network& network)
    : index_(index), config_(config), history_(history), network_(network) {
  wipe();
}

void Site::start() {
  if (process_) return;
  truth_ = drive_.open();
  ++runs_;
  // Two of the nodes share a name.
  process_ =
      std::make_unique<NodeProcess>(drive_.store, spool_, config_, index_ < 2 ? "twin" : "other",
                                    history_.dice.bits() | 1, history_.now);
  truth_.follow_journal(process_->node.log().journal().end());
  const auto stored_end =
      Journal(drive_.store).scan(process_->node.log().journal().start(), [](auto, auto) {
        return true;
      });
  if (process_->node.log().journal().end() > stored_end)
    ++history_.seen["records recovered from the spool"];
  forget_lost_facts();
  spool_.full = false;
  awaits_reply_ = false;
  for (const auto& [name, local] : process_->models()) truth_.models[name];
  // A new origin takes over only once the last run's learning is sealed.
  if (process_->node.replica().sync_state().origin == process_->node.settings().run) {
    last_sealed_ = {};
    note_sealing();
  }
  last_sealed_ = newest_delta(process_->node);
  stamp();
  check();
}

void Site::forget_lost_facts() {
  std::erase_if(receipts_, [this](const std::shared_ptr<Receipt>& receipt) {
    if (receipt->rewarded >= truth_.horizon) {
      require(!receipt->acknowledged, "an acknowledged reward survives a power cut");
      receipt->rewarded.reset();
      ++history_.seen["unacknowledged reward lost"];
    }
    if (receipt->decided < truth_.horizon) return false;
    require(!receipt->answered || lost_power_, "an answered decision survives a kill");
    return true;
  });
  lost_power_ = false;
}

void Site::kill() { process_.reset(); }

void Site::cut_power() {
  if (!process_) return;
  kill();
  drive_.store.lose_power(history_.dice.below(drive_.store.unsynced_batches() + 1));
  constexpr std::size_t kPage = 512;
  flushed_spool_.resize(spool_.bytes.size());
  for (std::size_t at = 0; at < spool_.bytes.size(); at += kPage) {
    if (history_.dice.one_in(8)) spool_.bytes.replace(at, kPage, flushed_spool_, at, kPage);
  }
  lost_power_ = true;
}

void Site::set_disk_full(bool full) {
  if (!process_) return;
  process_->disk.set_full(full);
  spool_.full = full && history_.dice.one_in(2);
}

void Site::wipe() {
  kill();
  drive_.store = {};
  spool_ = {};
  copy_.reset();
  key_ = std::to_string(history_.dice.bits());
  receipts_.clear();
}

void Site::copy_disk() {
  if (!process_) return;
  copy_ = drive_.store;
  copy_->lose_power();
}

// The promises leave out the decisions that were pending on the copy.
void Site::roll_back() {
  if (!copy_) return;
  kill();
  drive_.store = *copy_;
  spool_ = {};
  receipts_.clear();
  std::erase_if(network_, [this](const Message& message) { return message.node == index_; });
  ++history_.seen["node rolled back"];
}

void Site::pass_time(Duration time) {
  if (process_) uptime_ += time;
}

void Site::tick() {
  if (!process_) return;
  flushed_spool_ = spool_.bytes;
  process_->node.tick(history_.now);
  if (!process_->disk.fault()) process_->host.commit({});
  stamp();
}

void Site::write() {
  if (process_) process_->disk.write_one();
}

void Site::sync() {
  if (process_) process_->disk.sync();
}

std::string Site::export_checkpoint(const std::string& name) {
  process_->checkpoints.create(name, std::nullopt, history_.now.wall);
  stamp();
  while (process_->disk.has_unwritten()) write();
  return process_->checkpoints.export_file(name, std::nullopt);
}

void Site::poll() {
  if (!process_ || !process_->sync_client.due(history_.now.steady)) return;
  auto request = std::make_shared<Message>(Message{.node = index_, .key = key_});
  offered_ = process_->node.replica().joined();
  process_->sync_client.begin_merge([this, request](const Disk::Fault& fault, std::string bytes) {
    if (fault) return process_->sync_client.fail(*fault, history_.now);
    note_sealing();
    if (offered_) request->offered = truth_.models;
    request->bytes = std::move(bytes);
    network_.push_back(*request);
    awaits_reply_ = true;
  });
  note_sealing();
  stamp();
}

void Site::note_sealing() {
  const auto newest = newest_delta(process_->node);
  if (std::exchange(last_sealed_, newest) == newest || newest.first == 0) return;
  for (auto& [name, model] : truth_.models) {
    model.sealed.append_range(model.fresh);
    model.fresh.clear();
  }
}

void Site::time_out() {
  if (!process_ || !std::exchange(awaits_reply_, false)) return;
  process_->sync_client.fail({Code::unavailable, "no reply"}, history_.now);
}

void Site::receive(const Message& reply) {
  if (!process_ || !std::exchange(awaits_reply_, false)) return;
  const std::uint64_t merges = process_->sync_client.status().merges;
  process_->sync_client.take_reply(reply.bytes, history_.now);
  if (process_->sync_client.status().merges != merges) follow(*reply.ledger);
  stamp();
  check();
}

void Site::follow(const LedgerTruth& ledger) {
  // A node with an outbox from before it joined takes the sums only once it has sent that.
  const bool takes_sums = process_->node.replica().sync_state().outbox.empty();
  require(takes_sums || !offered_, "a merge empties the outbox");
  std::erase_if(truth_.models, [&](const auto& own) { return !ledger.models.contains(own.first); });
  for (const auto& [name, theirs] : ledger.models) {
    const auto [entry, added] = truth_.models.try_emplace(name);
    NodeTruth::Model& own = entry->second;
    if (added || (own.line != 0 && own.line != theirs.line)) {
      require(added || !history_.blank_lines.contains(theirs.line),
              "a coordinator with an empty disk takes nothing from a node");
      own = {.valid_from = history_.facts.size()};
      discard_copy_from_before_joining();
    }
    require(includes(theirs.counted, own.merged), "a coordinator never shrinks what a node knows");
    own.line = theirs.line;
    if (!takes_sums) continue;
    own.merged = theirs.counted;
    own.sealed.clear();
  }
}

// What a restore has dropped, such a copy may or may not bring back: the promises allow both.
void Site::discard_copy_from_before_joining() {
  if (!copy_) return;
  const NodeTruth copied = drive_.truth_of(*copy_);
  const auto never_joined = [](const auto& named) { return named.second.line == 0; };
  if (std::ranges::any_of(copied.models, never_joined)) copy_.reset();
}

void Site::check() const {
  require(std::ranges::distance(process_->models()) == std::ssize(truth_.models),
          "a node has the models that it should");
  for (const auto& [name, model] : truth_.models) {
    history_.check(process_->models().at(name), model.all());
  }
  const Limits& limits = config_.limits;
  for (const auto& [name, joiner] : process_->node.joiners()) {
    require(joiner.pending().size() <= limits.pending_decisions || runs_ > 1, "memory is bounded");
  }
  // Rewards are still taken when the journal is full.
  require(drive_.store.bytes(ColumnFamily::journal) < 2 * limits.log_bytes,
          "the journal is bounded");
  if (process_->node.log().journal().start() > 0) ++history_.seen["journal trimmed"];
}

void Site::check_acknowledged(const LedgerTruth& ledger, bool unbroken) const {
  for (const std::shared_ptr<Receipt>& receipt : receipts_) {
    const auto model = ledger.models.find(receipt->model);
    if (!receipt->acknowledged || model == ledger.models.end()) continue;
    if (!unbroken && receipt->line != model->second.line) continue;
    // A cancellation may teach nothing, and then there is nothing to send.
    if (history_.facts[*receipt->rewarded].rewards == 0) continue;
    const Definition& present = process_->models().at(receipt->model).definition();
    if (present->learner_fingerprint != receipt->definition->learner_fingerprint) continue;
    require(std::ranges::count(model->second.counted, *receipt->rewarded) == 1,
            "an acknowledged reward reaches the cluster");
    ++history_.seen["acknowledged reward merged"];
  }
}

}  // namespace fedbandit::simulation
