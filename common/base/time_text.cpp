#include "common/base/time_text.h"

#include <absl/time/time.h>

namespace fedbandit {

std::string time_text(WallTime time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

}  // namespace fedbandit
