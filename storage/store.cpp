#include "storage/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <iterator>

#include "common/base/error.h"

namespace fedbandit {

void WriteBatch::put(Shelf shelf, std::string key, std::string value) {
  put(shelf, std::move(key), std::make_shared<const std::string>(std::move(value)));
}

void WriteBatch::put(Shelf shelf, std::string key, std::shared_ptr<const std::string> value) {
  add(Kind::put, shelf, std::move(key));
  bytes_ += value->size();
  changes_.back().value = std::move(value);
}

void WriteBatch::append(WriteBatch later) {
  if (empty()) {
    *this = std::move(later);
    return;
  }
  std::ranges::move(later.changes_, std::back_inserter(changes_));
  bytes_ += later.bytes_;
}

void WriteBatch::add(Kind kind, Shelf shelf, std::string key) {
  bytes_ += key.size();
  changes_.push_back({kind, shelf, std::move(key), nullptr});
}

void Store::for_each_value(Shelf shelf, std::string_view prefix,
                           const std::function<void(std::string_view)>& visit) const {
  scan(shelf, prefix, [&](std::string_view key, std::string_view value) {
    if (!key.starts_with(prefix)) return key < prefix;
    visit(value);
    return true;
  });
}

std::string number_key(std::uint64_t number) {
  std::string key(sizeof number, '\0');
  boost::endian::store_big_u64(reinterpret_cast<unsigned char*>(key.data()), number);
  return key;
}

std::uint64_t key_number(std::string_view key) {
  return boost::endian::load_big_u64(reinterpret_cast<const unsigned char*>(key.data()));
}

std::string key_part(std::string_view text) { return fmt::format("{}:{}/", text.size(), text); }

void check_format(Store& store, std::string_view role) {
  constexpr int kFormat = 1;
  const std::string expected = fmt::format("{} format {}", role, kFormat);
  const std::optional<std::string> found = store.get(Shelf::state, "format");
  if (found == expected) return;
  if (!found) {
    WriteBatch batch;
    batch.put(Shelf::state, "format", expected);
    return store.write(batch);
  }
  throw Error(fmt::format("the data directory holds {} but this is {}; {}", quote(*found),
                          quote(expected),
                          found->starts_with(role) ? "use the newer fedbandit that wrote it"
                                                   : "give each role its own --data"));
}

}  // namespace fedbandit
