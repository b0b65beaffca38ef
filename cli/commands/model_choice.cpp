#include "cli/commands/model_choice.h"

#include "common/base/error.h"

namespace fedbandit {

Definition chosen_model(const Config& config, const std::string& name) {
  if (name.empty() && config.models.size() == 1) return config.models.front();
  std::string names;
  for (const Definition& model : config.models) {
    if (model->name() == (name.empty() ? "default" : name)) return model;
    names += (names.empty() ? "" : ", ") + quote(model->name());
  }
  throw Error("--model: name one of the configuration's models: " + names);
}

}  // namespace fedbandit
