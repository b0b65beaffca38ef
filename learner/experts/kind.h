#pragma once

// For the file of an expert kind, which ends with
//
//   template std::unique_ptr<Expert> construct<MyExpert>(const ExpertSetup&);
//
// and has one line in registry.cpp.

#include <memory>

#include "learner/experts/registry.h"

namespace fedbandit {

template <class Kind>
std::unique_ptr<Expert> construct(const ExpertSetup& setup) {
  return std::make_unique<Kind>(setup);
}

}  // namespace fedbandit
