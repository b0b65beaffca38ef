#include "tests/simulation/world.h"

#include <deque>
#include <functional>

#include "tests/simulation/centre.h"

namespace fedbandit::simulation {
namespace {

using namespace std::chrono_literals;

constexpr int kSteps = 1000;

class World {
 public:
  explicit World(std::uint64_t seed)
      : history_(seed),
        models_{.has_learned = dice().one_in(16)},
        config_(models_.config()),
        centre_(models_, config_, history_, network_) {
    if (dice().one_in(3)) config_.limits.pending_decisions = 12;
    if (dice().one_in(3)) config_.limits.log_bytes = 24'000;
    for (std::size_t i = 0, count = 2 + dice().below(2); i < count; ++i) {
      sites_.emplace_back(i, config_, history_, network_).start();
    }
    add_ordinary_steps();
    add_faults();
  }

  ByName<std::size_t> run() {
    for (int step = 0; step < kSteps; ++step) steps_[dice().pick(lots_)](dice().pick(sites_));
    heal();
    check_agreement();
    check_that_idling_changes_nothing();
    return history_.seen;
  }

 private:
  using Step = std::function<void(Site&)>;

  Dice& dice() { return history_.dice; }

  void add(std::size_t weight, Step step) {
    lots_.insert(lots_.end(), weight, steps_.size());
    steps_.push_back(std::move(step));
  }

  // Each seed leaves out half of the faults, so that the others are not always drowned by them.
  void add_fault(std::size_t weight, Step step) {
    if (dice().one_in(2)) add(weight, std::move(step));
  }

  void add_ordinary_steps() {
    add(120, &Site::serve);
    add(200, [this](Site& site) {
      do site.write();
      while (!dice().one_in(3));
    });
    add(100, &Site::sync);
    add(100, &Site::poll);
    add(20, &Site::tick);
    add(30, &Site::start);
    add(10, &Site::time_out);
    add(160, [this](Site&) { deliver(); });
    add(80, [this](Site&) { centre_.write(); });
    add(70, [this](Site&) { centre_.sync(); });
    add(15, [this](Site&) { centre_.start(); });
    add(60, [this](Site&) { pass_time(Duration(dice().below(500))); });
    add(3, [this](Site&) { centre_.checkpoint(); });
  }

  void add_faults() {
    add_fault(6, &Site::kill);
    add_fault(8, &Site::cut_power);
    add_fault(1, &Site::wipe);
    add_fault(4, [this](Site& site) { dice().one_in(2) ? site.copy_disk() : site.roll_back(); });
    add_fault(8, [this](Site& site) { site.cut_off = dice().one_in(3); });
    add_fault(8, [this](Site& site) { site.set_disk_full(dice().one_in(4)); });
    add_fault(4, [this](Site&) {
      if (centre_.process()) centre_.process()->disk.set_full(dice().one_in(4));
    });
    add_fault(3, [this](Site&) { centre_.kill(); });
    add_fault(4, [this](Site&) { centre_.cut_power(); });
    add_fault(4, [this](Site& site) { lose_or_recover_ledger(site); });
    add_fault(3, [this](Site&) { centre_.restore(); });
    add_fault(3, [this](Site&) { centre_.change_models(); });
    add_fault(10, [this](Site&) {
      if (!network_.empty()) network_.push_back(Message(dice().pick(network_)));
    });
    add_fault(5, [this](Site&) {
      if (!network_.empty()) take_message();
    });
    add_fault(5, [this](Site&) {
      history_.now.wall += std::chrono::hours(static_cast<int>(dice().below(20'000)) - 10'000);
    });
    add_fault(1, [this](Site&) { pass_time(2min); });
  }

  void lose_or_recover_ledger(Site& site) {
    if (centre_.needs_recovery() && dice().one_in(2)) return centre_.recover_from(site);
    if (dice().one_in(2)) return centre_.copy_disk();
    dice().one_in(3) ? centre_.wipe() : centre_.roll_back();
  }

  void pass_time(Duration time) {
    history_.now.steady += time;
    history_.now.wall += time;
    for (Site& site : sites_) site.pass_time(time);
  }

  Message take_message() {
    std::swap(dice().pick(network_), network_.back());
    Message message = std::move(network_.back());
    network_.pop_back();
    return message;
  }

  void deliver() {
    if (network_.empty()) return;
    const Message message = take_message();
    Site& site = sites_[message.node];
    if (site.cut_off) return;
    message.ledger ? site.receive(message) : centre_.receive(message);
  }

  // Lets every disk and message finish, and every merge that is due.
  void settle() {
    for (bool busy = true; busy;) {
      for (Site& site : sites_) {
        site.poll();
        while (site.process()->disk.has_unwritten()) site.write();
        site.sync();
      }
      busy = !network_.empty() || centre_.process()->disk.has_unwritten();
      while (!network_.empty()) deliver();
      while (centre_.process()->disk.has_unwritten()) centre_.write();
      centre_.sync();
    }
  }

  void run_calmly(Duration time) {
    for (; time > 0ms; time -= config_.merge_interval) {
      pass_time(config_.merge_interval);
      settle();
    }
  }

  void heal() {
    centre_.start();
    centre_.process()->disk.set_full(false);
    for (Site& site : sites_) {
      site.cut_off = false;
      site.start();
      site.set_disk_full(false);
    }
    settle();
    for (Site& site : sites_) site.time_out();
    if (centre_.needs_recovery()) centre_.recover_from(dice().pick(sites_));
    run_calmly(5s);
  }

  void check_agreement() {
    centre_.check();
    for (Site& site : sites_) {
      require(site.process()->sync_client.status().state == UplinkStatus::State::merging &&
                  same_sums(site.process()->models(), centre_.process()->models()),
              "all nodes converge");
      site.check_acknowledged(centre_.truth(), centre_.unbroken());
    }
  }

  void check_that_idling_changes_nothing() {
    const auto batches = [this] {
      std::uint64_t total = centre_.process()->disk.submitted();
      for (Site& site : sites_) total += site.process()->disk.submitted();
      return total;
    };
    const std::uint64_t before = batches();
    run_calmly(1s);
    // The coordinator notes the date on which it last saw each member.
    require(batches() <= before + sites_.size(), "a merge with nothing new writes nothing");
    centre_.cut_power();
    centre_.start();
    for (Site& site : sites_) {
      site.cut_power();
      site.start();
    }
    run_calmly(1s);
    check_agreement();
  }

  History history_;
  Network network_;
  Models models_;
  Config config_;
  Centre centre_;
  std::deque<Site> sites_;
  std::vector<Step> steps_;
  std::vector<std::size_t> lots_;
};

}  // namespace

ByName<std::size_t> simulate(std::uint64_t seed) { return World(seed).run(); }

}  // namespace fedbandit::simulation
