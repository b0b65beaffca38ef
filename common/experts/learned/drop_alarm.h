#pragma once

#include "common/experts/learned/view.h"

namespace fedbandit::learned {

// Page's CUSUM test for a fall of the mean reward by a fifth, or by half a standard deviation.
class DropAlarm {
 public:
  // Says what the rewards have been like so far.
  void expect(const Outlook& usual);
  // Returns true, and starts afresh, once a fall is all but certain.
  bool add(double count, double reward);

 private:
  double usual_ = 0;
  double drop_ = 0;
  double slope_ = 0;      // Log-likelihood for each unit of reward.
  double shortfall_ = 0;  // The evidence for a fall, as a log-likelihood ratio.
  double silence_ = 0;    // Decisions since the last reward.
  double patience_ = 0;   // For how many decisions rewards may merely be on their way.
};

}  // namespace fedbandit::learned
