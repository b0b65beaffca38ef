#pragma once

namespace fedbandit {

// Such as "1.2.3".
const char* version();

}  // namespace fedbandit
