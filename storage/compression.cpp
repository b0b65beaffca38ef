#include "storage/compression.h"

#include <lz4.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>

#include "common/base/error.h"

namespace fedbandit {
namespace {

constexpr int kLengthBytes = 4;

}  // namespace

std::string_view compress(std::string_view bytes, std::string& room) {
  const auto size = static_cast<int>(bytes.size());
  const int bound = LZ4_compressBound(size);
  room.resize(std::max<std::size_t>(room.size(), kLengthBytes + bound));
  boost::endian::store_little_s32(reinterpret_cast<unsigned char*>(room.data()), size);
  const int used = LZ4_compress_default(bytes.data(), &room[kLengthBytes], size, bound);
  return std::string_view(room).substr(0, kLengthBytes + used);
}

std::string_view decompress(std::string_view compressed, std::string& room) {
  if (compressed.size() > kLengthBytes) {
    const int size =
        boost::endian::load_little_s32(reinterpret_cast<const unsigned char*>(compressed.data()));
    compressed.remove_prefix(kLengthBytes);
    room.resize(std::max(size, 0));
    if (size >= 0 && LZ4_decompress_safe(compressed.data(), room.data(),
                                         static_cast<int>(compressed.size()), size) == size) {
      return room;
    }
  }
  throw Error(Code::unavailable, "storage is damaged: a value cannot be decompressed");
}

}  // namespace fedbandit
