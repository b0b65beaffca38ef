#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "storage/spool_file.h"

namespace fedbandit {

// A copy of the journal's newest records, for as long as the store lacks them. Copying there takes
// a microsecond and survives the death of the process, so a decision need not wait for the store's
// thread, nor for its stalls. It is never synced: after a power cut it may hold anything, and only
// what passes its checksums and follows on from the store is believed.
class Spool {
 public:
  // `run` names this run of the node. It must reach the store with the run's first records.
  Spool(SpoolFile& file, std::uint64_t run) : file_(file), run_(run) {}

  // Returns the records that an earlier run left from `position` on, up to the first gap. It comes
  // before any other call, and they stay safe here until the store has them.
  std::string recover(std::uint64_t earlier_run, std::uint64_t position);

  // The position after the last record that was offered.
  [[nodiscard]] std::uint64_t end() const { return end_; }
  // Takes the records that follow end(). The store has those before the position `stored`.
  void offer(std::string_view records, std::uint64_t stored);
  // Leaves out the next records, so that none is recovered without what the store gets before them.
  void break_off() { broken_off_ = true; }
  // Whether every record offered is here or in the store.
  [[nodiscard]] bool complete() const { return gap_end_ <= stored_; }

 private:
  bool keep(std::string_view records);

  SpoolFile& file_;
  std::uint64_t run_;
  std::uint64_t end_ = 0;
  std::uint64_t stored_ = 0;
  std::uint64_t gap_end_ = 0;
  bool broken_off_ = true;

  // One half of the file fills while the store catches up with the other.
  std::array<std::uint64_t, 2> half_ends_{};
  std::size_t half_ = 0;
  std::size_t filled_ = 0;
};

}  // namespace fedbandit
