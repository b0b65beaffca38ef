#pragma once

#include "common/json/request_writer.h"

namespace fedbandit {

// The fields that are not empty, into an object that the caller has begun and may add to.
inline void write_request_fields(JsonWriter& json, const Request& request) {
  if (!request.id.empty()) json.field("id", request.id);
  if (!request.context.empty()) write_features(json.key("context"), request.context);
  if (!request.actions.empty()) {
    json.key("actions").begin_array();
    for (const Action& action : request.actions) write_action(json, action);
    json.end_array();
  }
  if (!request.advice.empty()) write_advice(json.key("advice"), request.advice);
}

}  // namespace fedbandit
