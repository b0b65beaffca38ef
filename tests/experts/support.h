#pragma once

#include <format>
#include <string>
#include <vector>

#include "learner/config/model_reader.h"
#include "learner/definition/definition.h"

namespace fedbandit {

template <class Number>
std::string bytes_of(const std::vector<Number>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)};
}

inline std::string npy(std::string_view shape, const std::string& data,
                       std::string_view descr = "<f4", bool fortran = false, char version = 1) {
  const std::string header = std::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         descr, fortran ? "True" : "False", shape);
  std::string length(version == 1 ? 2 : 4, '\0');
  length[0] = static_cast<char>(header.size());
  return std::string("\x93NUMPY") + version + '\0' + length + header + data;
}

// Two members, three actions and two features. Member 0 scores x, y and -x; member 1 the opposite.
inline std::string small_bank() {
  return npy("(2, 3, 2)", bytes_of<float>({1, 0, 0, 1, -1, 0, -1, 0, 0, -1, 1, 0}));
}

inline Definition define(const std::string& toml, const std::string& file = small_bank()) {
  const auto bytes = std::make_shared<const std::string>(file);
  return parse_model({"m", toml, {{"w.npy", bytes}, {"copy.npy", bytes}}});
}

}  // namespace fedbandit
