#pragma once

#include <functional>
#include <memory>
#include <string>

#include "common/config/definition.h"
#include "common/config/settings.h"

namespace fedbandit {

// Finds the bytes of the file that a setting names, or refuses the setting.
using FileSource = std::function<std::shared_ptr<const std::string>(const Settings& name)>;

FileSource files_of(const ModelSource& source);

// Refuses `place` unless the name is safe in a URL, a file name and a metric's label.
void check_model_name(const std::string& name, const Settings& place);

// Checks a model's table and leaves it canonical.
Definition read_model(const std::string& name, Settings& settings, const FileSource& files);

}  // namespace fedbandit
