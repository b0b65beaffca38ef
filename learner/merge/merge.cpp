#include "learner/merge/merge.h"

#include <algorithm>

namespace fedbandit {

bool owns_section(const ModelDefinition& model, std::string_view section) {
  return section.starts_with(section_prefix(model.learner_fingerprint)) ||
         std::ranges::any_of(model.experts, [&](const auto& expert) {
           return section.starts_with(section_prefix(expert.fingerprint));
         });
}

}  // namespace fedbandit
