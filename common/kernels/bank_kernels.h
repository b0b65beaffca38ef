#pragma once

#include "common/kernels/bank.h"

namespace fedbandit {

// The vector code of the banks, for the best instruction set that the CPU has. A tile is as many
// members as fill two vectors: its weights stay in the first-level cache while a batch goes by.
std::size_t tile_width();

void pick_in_tile(const ArgmaxBank::Layout& bank, const ArgmaxBank::Batch& batch, std::size_t tile);
void share_in_tile(const SoftmaxBank::Layout& bank, const SoftmaxBank::Batch& batch,
                   std::size_t tile);

}  // namespace fedbandit
