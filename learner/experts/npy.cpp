#include "learner/experts/npy.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>

#include "common/base/error.h"

namespace fedbandit {
namespace {

[[noreturn]] void refuse(std::string_view problem) {
  throw Error(std::format(
      R"({}; save it again with numpy.save(path, numpy.asarray(weights, dtype="float32")))",
      problem));
}

template <class Number, std::endian kOrder>
double decode(const char* bytes) {
  std::array<char, sizeof(Number)> item{};
  std::copy_n(bytes, item.size(), item.begin());
  if (kOrder != std::endian::native) std::ranges::reverse(item);
  return static_cast<double>(std::bit_cast<Number>(item));
}

struct ItemType {
  std::string_view code;
  std::size_t size;
  double (*little)(const char*);
  double (*big)(const char*);
};

template <class Number>
constexpr ItemType item_type(std::string_view code) {
  return {code, sizeof(Number), decode<Number, std::endian::little>,
          decode<Number, std::endian::big>};
}

constexpr std::array kItemTypes = {
    item_type<float>("f4"),         item_type<double>("f8"),        item_type<std::int8_t>("i1"),
    item_type<std::int16_t>("i2"),  item_type<std::int32_t>("i4"),  item_type<std::int64_t>("i8"),
    item_type<std::uint8_t>("u1"),  item_type<std::uint16_t>("u2"), item_type<std::uint32_t>("u4"),
    item_type<std::uint64_t>("u8"), item_type<std::uint8_t>("b1")};

// Leaves only the data in `file`.
std::string_view take_header(std::string_view& file) {
  if (!file.starts_with("\x93NUMPY") || file.size() < 12) refuse("this is not a .npy file");
  const int version = static_cast<unsigned char>(file[6]);
  if (version < 1 || version > 3) refuse(std::format(".npy version {} is unknown", version));
  const auto length =
      static_cast<std::size_t>(version == 1 ? decode<std::uint16_t, std::endian::little>(&file[8])
                                            : decode<std::uint32_t, std::endian::little>(&file[8]));
  file.remove_prefix(version == 1 ? 10 : 12);
  if (length > file.size()) refuse("the file ends inside its header");
  const std::string_view header = file.substr(0, length);
  file.remove_prefix(length);
  return header;
}

// The header is a Python dictionary. This is its text from the start of a key's value.
std::string_view value_of(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  const std::size_t start = header.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) refuse(std::format("the header gives no {}", key));
  return header.substr(start);
}

}  // namespace

NpyArray::NpyArray(std::string_view file) {
  const std::string_view header = take_header(file);
  data_ = file;
  read_type(value_of(header, "descr"));
  read_shape(value_of(header, "shape"));
  fortran_order_ = value_of(header, "fortran_order").starts_with("True");

  auto bytes = static_cast<double>(item_size_);  // A double, which no false shape can wrap around.
  for (const std::size_t extent : shape_) bytes *= static_cast<double>(extent);
  if (bytes != static_cast<double>(data_.size())) {
    refuse(std::format("the shape ({}) needs {} bytes of data, but the file has {}",
                       absl::StrJoin(shape_, ", "), bytes, data_.size()));
  }
  for (std::size_t at = 0; at < data_.size(); at += item_size_) {
    const double value = decode_(&data_[at]);
    if (std::abs(value) <= std::numeric_limits<float>::max()) continue;
    throw Error(std::format("value number {} is {}; make every weight a finite float32",
                            at / item_size_, value));
  }
}

void NpyArray::read_type(std::string_view descr) {
  if (descr.starts_with('[')) refuse("the array has named fields");
  descr = descr.substr(1, descr.find(descr.front(), 1) - 1);
  for (const ItemType& type : kItemTypes) {
    if (descr.size() != 3 || descr.substr(1) != type.code) continue;
    item_size_ = type.size;
    decode_ = descr.front() == '>' ? type.big : type.little;
    return;
  }
  refuse(std::format("the dtype {} is not float32, float64 or an integer", quote(descr)));
}

void NpyArray::read_shape(std::string_view tuple) {
  constexpr std::size_t kMostAxes = 64;
  const char* cursor = tuple.data() + 1;
  const char* end = tuple.data() + tuple.size();
  while (tuple.front() == '(' && shape_.size() <= kMostAxes) {
    cursor = std::find_if(cursor, end, [](char c) { return c != ' ' && c != ','; });
    if (cursor != end && *cursor == ')') return;
    const auto [next, error] = std::from_chars(cursor, end, shape_.emplace_back());
    if (error != std::errc()) break;
    cursor = next;
  }
  refuse("the header's shape is not a tuple of sizes");
}

std::vector<float> NpyArray::to_floats() const {
  std::vector<float> values(data_.size() / item_size_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::size_t place = i;
    if (fortran_order_) {
      place = 0;
      std::size_t rest = i;
      for (const std::size_t extent : shape_) {
        place = place * extent + rest % extent;
        rest /= extent;
      }
    }
    values[place] = static_cast<float>(decode_(&data_[i * item_size_]));
  }
  return values;
}

}  // namespace fedbandit
