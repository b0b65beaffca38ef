#include "learner/experts/npy.h"

#include "tests/fuzz/fuzzer.h"

namespace fedbandit::fuzz {

std::vector<std::string> seeds() {
  const auto file = [](std::string header, std::size_t bytes) {
    header.resize(117, ' ');
    return std::string("\x93NUMPY\x01\x00\x76\x00", 10) + header + "\n" + std::string(bytes, '\1');
  };
  return {file("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 4), }", 96),
          file("{'descr': '>f8', 'fortran_order': True, 'shape': (2, 2, 1), }", 32)};
}

void consume(std::string_view input) {
  for (const float value : NpyArray(input).to_floats()) {
    if (!std::isfinite(value)) std::abort();
  }
}

}  // namespace fedbandit::fuzz
