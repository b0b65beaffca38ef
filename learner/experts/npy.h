#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace fedbandit {

// An array of real numbers in NumPy's .npy format. It points into the file's bytes.
class NpyArray {
 public:
  // Throws Error, saying how to save the array again, unless the file is whole and every value is
  // finite as a float.
  explicit NpyArray(std::string_view file);

  [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
  // With the last index changing fastest, whatever the file's order.
  [[nodiscard]] std::vector<float> to_floats() const;

 private:
  void read_type(std::string_view descr);
  void read_shape(std::string_view tuple);

  std::vector<std::size_t> shape_;
  std::string_view data_;
  std::size_t item_size_ = 0;
  bool fortran_order_ = false;
  double (*decode_)(const char*) = nullptr;
};

}  // namespace fedbandit
