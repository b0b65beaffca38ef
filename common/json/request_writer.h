#pragma once

#include <span>

#include "common/json/json_writer.h"
#include "learner/request/request.h"

namespace fedbandit {

// Each of these writes JSON that RequestParser reads back as the same values.

// An object with dotted names.
void write_features(JsonWriter& json, const Features& features);
// The id alone, or {"id", "features"} if it has any.
void write_action(JsonWriter& json, const Action& action);
// {action: value}
void write_action_values(JsonWriter& json, std::span<const ActionValue> values);
// {expert: {action: share}}
void write_advice(JsonWriter& json, std::span<const Suggestion> advice);

}  // namespace fedbandit
