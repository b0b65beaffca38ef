#include "common/base/version.h"

namespace fedbandit {

const char* version() { return FEDBANDIT_VERSION; }

}  // namespace fedbandit
