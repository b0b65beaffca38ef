#pragma once

#include <string>

#include "common/config/settings.h"
#include "learner/definition/definition.h"

namespace fedbandit {

// Refuses `place` unless the name is safe in a URL, a file name and a metric's label.
void check_model_name(const std::string& name, const Settings& place);

// Checks a model's table and leaves it canonical.
Definition read_model(const std::string& name, Settings& settings, const FileSource& files);

// Checks everything, the experts' settings and files too. Throws Error, naming the setting.
Definition parse_model(const ModelSource& source);

}  // namespace fedbandit
