#include "common/base/time_text.h"

#include <format>

namespace fedbandit {

std::string time_text(WallTime time) { return std::format("{:%FT%T}Z", time); }

}  // namespace fedbandit
