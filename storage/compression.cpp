#include "storage/compression.h"

#include <lz4.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "common/base/error.h"

namespace fedbandit {
namespace {

constexpr int kLengthBytes = 4;
static_assert(sizeof(int) == kLengthBytes && std::endian::native == std::endian::little);

}  // namespace

std::string_view compress(std::string_view bytes, std::string& room) {
  const auto size = static_cast<int>(bytes.size());
  const int bound = LZ4_compressBound(size);
  room.resize(std::max<std::size_t>(room.size(), kLengthBytes + bound));
  std::memcpy(room.data(), &size, kLengthBytes);
  const int used = LZ4_compress_default(bytes.data(), &room[kLengthBytes],
                                        static_cast<int>(bytes.size()), bound);
  return std::string_view(room).substr(0, kLengthBytes + used);
}

std::string_view decompress(std::string_view compressed, std::string& room) {
  if (compressed.size() > kLengthBytes) {
    int size = 0;
    compressed.copy(reinterpret_cast<char*>(&size), kLengthBytes);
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
