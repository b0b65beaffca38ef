#pragma once

#include <string>

#include "common/base/time.h"

namespace fedbandit {

// RFC 3339 in UTC, such as "2027-01-02T09:30:00.250Z".
std::string time_text(WallTime time);

}  // namespace fedbandit
