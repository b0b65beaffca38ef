#include <algorithm>

#include "common/base/error.h"
#include "learner/experts/distribution.h"
#include "learner/experts/kind.h"

namespace fedbandit {

// The caller's own experts: each advises what the request says, and abstains if it is not named.
class SuppliedExpert final : public Expert {
 public:
  explicit SuppliedExpert(const ExpertSetup& /*setup*/) {}

  void check(const Query& query) const override {
    const std::vector<Suggestion>& advice = query.request().advice;
    if (advice.size() < 2) return;
    // Most callers name the same experts every time, which spares the sort.
    std::uint64_t line_up = 0;
    for (const Suggestion& suggestion : advice) line_up = hash(suggestion.expert, line_up);
    if (line_up == checked_line_up_) return;

    names_.clear();
    for (const Suggestion& suggestion : advice) names_.emplace_back(suggestion.expert);
    std::ranges::sort(names_);
    if (const auto repeat = std::ranges::adjacent_find(names_); repeat != names_.end()) {
      throw Error("advice: " + quote(*repeat) + " is named twice; name each expert once");
    }
    checked_line_up_ = line_up;
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      for (const Suggestion& suggestion : queries[i]->request().advice) {
        writer_.add(suggestion.expert, suggestion.shares, *queries[i], advice[i]);
      }
    }
  }

 private:
  DistributionWriter writer_;
  mutable std::vector<std::string_view> names_;
  mutable std::uint64_t checked_line_up_ = 0;
};

template std::unique_ptr<Expert> construct<SuppliedExpert>(const ExpertSetup&);

}  // namespace fedbandit
