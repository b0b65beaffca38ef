#include "learner/experts/registry.h"

namespace fedbandit {

struct ExpertKind {
  std::string_view name;
  std::unique_ptr<Expert> (*make)(const ExpertSetup&);
};

constexpr ExpertKind kExpertKinds[] = {
    {"learned", construct<class LearnedExpert>},   {"supplied", construct<class SuppliedExpert>},
    {"constant", construct<class ConstantExpert>}, {"rule", construct<class RuleExpert>},
    {"linear", construct<class LinearExpert>},
};

std::unique_ptr<Expert> make_expert(const ExpertSetup& setup) {
  std::vector<std::string_view> names;
  for (const ExpertKind& kind : kExpertKinds) names.push_back(kind.name);
  return kExpertKinds[setup.settings.get("kind").choice(names)].make(setup);
}

std::unique_ptr<Expert> make_expert(const ExpertDefinition& expert, const ModelDefinition& model) {
  Settings settings = *expert.settings;
  return make_expert({expert.name, settings, model, files_of(model.source), {}});
}

}  // namespace fedbandit
