#pragma once

// Cap'n Proto 0.9 counts on a reversed operator== that clang 16, following P2468, no longer
// considers. Whatever runs clang on this project includes this file first.

#include <kj/string.h>

namespace kj {

inline bool operator==(const char* left, const StringPtr& right) {
  return right == StringPtr(left);
}
inline bool operator!=(const char* left, const StringPtr& right) {
  return right != StringPtr(left);
}

}  // namespace kj
