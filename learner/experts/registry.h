#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "common/config/settings.h"
#include "learner/experts/expert.h"

namespace fedbandit {

// What the constructor of an expert kind is given. It reads every setting that it takes: any other
// is refused, and those that it reads make its fingerprint. Each definition is checked by building
// its experts once, so heavy preparation belongs in attach().
struct ExpertSetup {
  const std::string& name;
  Settings& settings;
  const ModelDefinition& model;
  // The bytes of the file that a setting names. They travel with the model.
  std::function<std::shared_ptr<const std::string>(Settings& name)> open;
  // The model's action ids in the order written, which is known only when a file is first read. An
  // expert that depends on it keeps it, as the default of one of its own settings.
  std::span<const std::string> listed_actions;
};

// Defined in kind.h, and instantiated in the file of each kind.
template <class Kind>
std::unique_ptr<Expert> construct(const ExpertSetup& setup);

std::unique_ptr<Expert> make_expert(const ExpertSetup& setup);

}  // namespace fedbandit
