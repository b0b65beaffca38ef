#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>

namespace fedbandit {

// How many threads large kernels may use in this process. 0, the default, means one for each CPU
// that it can really use, given its affinity and its container's quota.
void set_thread_count(std::size_t count);
std::size_t thread_count();

// Calls work(first, last) on ranges that together cover [0, count) once. It uses several threads if
// the job, at about `nanoseconds_each` an item, repays waking them and they have lately had CPUs to
// run on. `work` must not throw, and its results must not depend on where the ranges are cut.
void parallel_for(std::size_t count, double nanoseconds_each,
                  absl::FunctionRef<void(std::size_t, std::size_t)> work);

}  // namespace fedbandit
