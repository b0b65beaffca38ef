#pragma once

#include <cstddef>

namespace fedbandit {

// How many threads large kernels may use in this process. 0, the default, means one for each CPU
// that it can really use, given its affinity and its container's quota.
void set_thread_count(std::size_t count);
std::size_t thread_count();

}  // namespace fedbandit
