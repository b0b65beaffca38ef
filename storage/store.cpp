#include "storage/store.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <format>
#include <iterator>
#include <ranges>

#include "common/base/error.h"

namespace fedbandit {

void WriteBatch::put(ColumnFamily family, std::string key, std::string value) {
  put(family, std::move(key), std::make_shared<const std::string>(std::move(value)));
}

void WriteBatch::put(ColumnFamily family, std::string key,
                     std::shared_ptr<const std::string> value) {
  add(Kind::put, family, std::move(key));
  bytes_ += value->size();
  changes_.back().value = std::move(value);
}

void WriteBatch::append(WriteBatch later) {
  if (empty()) {
    *this = std::move(later);
    return;
  }
  changes_.append_range(later.changes_ | std::views::as_rvalue);
  bytes_ += later.bytes_;
}

void WriteBatch::add(Kind kind, ColumnFamily family, std::string key) {
  bytes_ += key.size();
  changes_.push_back({kind, family, std::move(key), nullptr});
}

void Store::for_each_value(ColumnFamily family, std::string_view prefix,
                           const std::function<void(std::string_view)>& visit) const {
  scan(family, prefix, [&](std::string_view key, std::string_view value) {
    if (!key.starts_with(prefix)) return key < prefix;
    visit(value);
    return true;
  });
}

std::string number_key(std::uint64_t number) {
  static_assert(std::endian::native == std::endian::little);
  return {std::from_range, std::bit_cast<std::array<char, sizeof number>>(std::byteswap(number))};
}

std::uint64_t key_number(std::string_view key) {
  std::uint64_t number = 0;
  std::memcpy(&number, key.data(), sizeof number);
  return std::byteswap(number);
}

std::string key_part(std::string_view text) { return std::format("{}:{}/", text.size(), text); }

void check_format(Store& store, std::string_view role) {
  constexpr int kFormat = 1;
  const std::string expected = std::format("{} format {}", role, kFormat);
  const std::optional<std::string> found = store.get(ColumnFamily::state, "format");
  if (found == expected) return;
  if (!found) {
    WriteBatch batch;
    batch.put(ColumnFamily::state, "format", expected);
    return store.write(batch);
  }
  throw Error(std::format("the data directory holds {} but this is {}; {}", quote(*found),
                          quote(expected),
                          found->starts_with(role) ? "use the newer fedbandit that wrote it"
                                                   : "give each role its own --data"));
}

}  // namespace fedbandit
