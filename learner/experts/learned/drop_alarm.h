#pragma once

#include "learner/experts/expert.h"
#include "learner/experts/learned/view.h"

namespace fedbandit::learned {

// Page's CUSUM test for a fall of the mean reward by a fifth, or by half a standard deviation.
//
// Decisions whose rewards are on their way look like a fall, and their number swings with the
// traffic. So a decision is judged only once it, or a later one, has been heard of.
class DropAlarm {
 public:
  // Says what the rewards have been like so far.
  void expect(const Outlook& usual);
  // Returns true, and starts afresh, once a fall is all but certain.
  bool add(const TrainingExample& example, double default_reward);

 private:
  void allow_for_disorder(double decisions, double judged);

  double usual_ = 0;
  double drop_ = 0;
  double slope_ = 0;      // Log-likelihood for each unit of reward.
  double shortfall_ = 0;  // The evidence for a fall, as a log-likelihood ratio.
  double unjudged_ = 0;   // The decisions after the latest one that has been heard of.
  double patience_ = 0;   // How many judged decisions may yet be rewarded, out of order.
};

}  // namespace fedbandit::learned
