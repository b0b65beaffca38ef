#pragma once

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace fedbandit {

// While it lives, this thread takes numbers too small for full precision as 0. Many x86 CPUs are a
// hundred times slower on them; other CPUs need nothing.
class FlushDenormals {
#ifdef __x86_64__
 public:
  FlushDenormals() { _mm_setcsr(saved_ | kFlushResults | kFlushInputs); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;
  ~FlushDenormals() { _mm_setcsr(saved_); }

 private:
  static constexpr unsigned kFlushResults = 0x8000;
  static constexpr unsigned kFlushInputs = 0x40;

  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace fedbandit
