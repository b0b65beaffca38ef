#pragma once

#include <string>

#include "cli/admin/reply.h"

namespace fedbandit {

// The replies of GET /v1/status and GET /v1/models/{model}, for people.
std::string describe_process(const Reply& status);
std::string describe_model(const Reply& model);

// The reply to a restore or to a change of models: what changes, and how to undo it.
std::string describe_change_list(const Reply& report);
std::string describe_undo(const Reply& report);

// An RFC 3339 time, to the second.
std::string short_time(const Reply& time);

}  // namespace fedbandit
