#pragma once

namespace fedbandit {

// Sends spdlog's output to standard error, as text or as one JSON object a line.
void start_logging(bool json);

}  // namespace fedbandit
