#include "learner/merge/merge.h"

#include <algorithm>
#include <format>

namespace fedbandit {

std::string describe_formats(std::uint32_t node_format, std::uint32_t coordinator_format) {
  return std::format(
      "the node has merge format {} and the coordinator has merge format {}; upgrade the {}",
      node_format, coordinator_format, node_format < coordinator_format ? "node" : "coordinator");
}

bool owns_section(const ModelDefinition& model, std::string_view section) {
  return section.starts_with(section_prefix(model.learner_fingerprint)) ||
         std::ranges::any_of(model.experts, [&](const auto& expert) {
           return section.starts_with(section_prefix(expert.fingerprint));
         });
}

}  // namespace fedbandit
