#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "learner/statistics/statistics.h"
#include "node/decision_log.h"

namespace fedbandit {

enum class Fate : std::uint8_t {
  rewarded,
  pending,     // Its window is still open.
  defaulted,   // Its window closed with no reward.
  unrewarded,  // The same, where `default_reward` is "skip".
  cancelled,
  inactive,  // Deferred, and not activated.
};

struct JoinedDecision {
  Call call;  // Its feedback lists rewards only if every action's was reported.
  WallTime time;
  Fate fate = Fate::rewarded;
  std::optional<double> reward;  // What the model has counted for it, if anything.
};

struct LogFilter {
  std::optional<std::string> model;
  WallTime from = WallTime::min();
  WallTime to = WallTime::max();  // The first time that is left out.
};

// Reads the journal's decisions in order, each with what came of it, as they stood when this was
// made. It reads a block of decisions twice, first looking ahead for their outcomes, so that its
// memory depends neither on the journal's length nor on how late rewards come.
class LogJoin {
 public:
  using Visit = std::function<void(const JoinedDecision&)>;

  // All that the log holds must reach the store before the first step.
  LogJoin(const Store& store, const DecisionLog& log, LogFilter filter, Duration uptime,
          std::size_t block_decisions = std::size_t{1} << 20);

  // Does about a millisecond of the work. Returns false once there is no more.
  bool step(const Visit& visit);
  // How much the journal dropped, between steps, before it could be read.
  [[nodiscard]] std::uint64_t missed_bytes() const { return missed_bytes_; }

 private:
  struct Report {
    union {
      double reward;
      std::uint64_t position;  // Of the record, if it has every action's reward.
    };
    std::optional<Feedback::Kind> kind;
    bool deferred = false;

    [[nodiscard]] bool is_final() const { return kind && !deferred; }
  };
  struct Run {
    std::uint64_t first_serial = 0;
    std::deque<Report> reports;
  };
  struct Block {
    std::uint64_t scouted = 0;  // Positions in the journal.
    std::uint64_t end = 0;
    ByName<Run> runs;
    std::size_t decisions = 0;
    std::size_t awaited = 0;
    Duration last_deadline{};
    bool complete = false;
  };

  template <class Take>
  void read_some(std::uint64_t& position, std::uint64_t end, std::size_t bytes, Take take);
  [[nodiscard]] bool wants(wire::Record::Reader record) const;
  Report* find_report(wire::Record::Reader record);
  void scout(wire::Record::Reader record, std::uint64_t position, std::uint64_t next);
  void enrol(wire::Record::Reader record);
  void note_outcome(wire::Record::Reader record, std::uint64_t position);
  void join(wire::Record::Reader record);
  double reported_reward(const Report& report);

  const DecisionLog& log_;
  Journal stored_;  // A reader of its own, which leaves the node's cached chunk alone.
  LogFilter filter_;
  Duration uptime_;
  std::size_t block_decisions_;
  std::uint64_t position_;  // Everything before it has been visited.
  std::uint64_t missed_bytes_ = 0;
  Block block_;
  JoinedDecision joined_;
};

}  // namespace fedbandit
