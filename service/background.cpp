#include "service/background.h"

#include <sched.h>

namespace fedbandit {
namespace {

// A new thread inherits the policy of the one that starts it. Any other is the operator's choice.
bool change_policy(int from, int to) {
  const sched_param no_priority{};
  return ::sched_getscheduler(0) == from && ::sched_setscheduler(0, to, &no_priority) == 0;
}

}  // namespace

BackgroundThreads::BackgroundThreads() : changed_(change_policy(SCHED_OTHER, SCHED_BATCH)) {}

BackgroundThreads::~BackgroundThreads() {
  if (changed_) change_policy(SCHED_BATCH, SCHED_OTHER);
}

}  // namespace fedbandit
