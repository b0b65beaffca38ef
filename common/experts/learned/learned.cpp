#include "common/experts/kind.h"

namespace fedbandit {

class LearnedExpert final : public Expert {
 public:
  explicit LearnedExpert(const ExpertSetup& /*setup*/) {}

  void advise(std::span<const Query* const> /*queries*/, std::span<Advice> /*advice*/) override {}
};

template std::unique_ptr<Expert> construct<LearnedExpert>(const ExpertSetup&);

}  // namespace fedbandit
