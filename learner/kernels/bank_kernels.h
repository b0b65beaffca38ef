#pragma once

#include "learner/kernels/bank.h"

namespace fedbandit {

// One tile of members, for some of a batch's jobs.
struct Patch {
  std::size_t tile;
  std::size_t first_job;
  std::size_t last_job;
};

// The vector code of the banks, for the best instruction set that the CPU has. A tile is as many
// members as fill two vectors: its weights stay in the first-level cache while a batch goes by.
std::size_t tile_width();

void pick_in_tile(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, Patch patch);
void share_in_tile(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch, Patch patch);

}  // namespace fedbandit
