#include "common/config/settings.h"

#include <absl/strings/str_join.h>
#include <absl/time/time.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <tuple>

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/number_text.h"

namespace fedbandit {
namespace {

std::string spell(Duration duration) {
  const auto milliseconds = duration.count();
  for (const auto& [unit, size] : {std::pair{"h", 3'600'000}, {"m", 60'000}, {"s", 1000}}) {
    if (milliseconds % size == 0) return std::format("{}{}", milliseconds / size, unit);
  }
  return std::format("{}ms", milliseconds);
}

}  // namespace

Settings* Settings::find(std::string_view key) {
  expect(Type::table, "a table");
  if (!std::ranges::contains(known_keys_, key)) known_keys_.emplace_back(key);
  const auto found = table_.find(key);
  return found == table_.end() ? nullptr : &found->second;
}

Settings& Settings::get(std::string_view key) {
  Settings* value = find(key);
  if (value == nullptr) refuse(std::format("`{}` is missing; add it", key));
  return *value;
}

Settings& Settings::get(std::string_view key, Settings fallback) {
  if (Settings* value = find(key)) return *value;
  fallback.path_ = path_to(key);
  fallback.line_ = line_;
  return table_.emplace(key, std::move(fallback)).first->second;
}

Settings::Table& Settings::entries() {
  expect(Type::table, "a table");
  any_key_ = true;
  return table_;
}

Settings::List& Settings::list() {
  expect(Type::list, "a list in [brackets]");
  return list_;
}

bool Settings::flag() const {
  expect(Type::flag, "true or false");
  return number_ != 0;
}

double Settings::number(double least, double most) const {
  expect(Type::number, "a number");
  if (number_ < least || number_ > most) {
    refuse(std::format("{} is out of range; use a number from {} to {}", number_text(number_),
                       number_text(least), number_text(most)));
  }
  return number_;
}

std::size_t Settings::count(std::size_t least, std::size_t most) const {
  const double value = number(static_cast<double>(least), static_cast<double>(most));
  if (value != std::floor(value))
    refuse(std::format("write a whole number, not {}", number_text(value)));
  return static_cast<std::size_t>(value);
}

const std::string& Settings::text() const {
  expect(Type::text, "text in quotes");
  return text_;
}

const std::string& Settings::name() const {
  if (text().empty() || text_.size() > 1024 || text_.contains('\0')) {
    refuse(quote(text_) + " cannot be a name; use 1 to 1024 bytes and no NUL character");
  }
  return text_;
}

std::size_t Settings::choice(const std::vector<std::string_view>& choices) const {
  const auto found = std::ranges::find(choices, text());
  if (found == choices.end()) {
    refuse(std::format("{} is unknown; use one of {:n}", quote(text_), choices));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

Duration Settings::duration(Duration least, Duration most) {
  absl::Duration parsed;
  if (!is(Type::text) || !absl::ParseDuration(text_, &parsed)) {
    refuse(R"(write a duration in quotes with its unit, such as "250ms", "30s", "10m" or "48h")");
  }
  const Duration value = absl::ToChronoMilliseconds(parsed);
  if (value < least || value > most) {
    refuse(std::format("{} is out of range; use a duration from {} to {}", quote(text_),
                       spell(least), spell(most)));
  }
  text_ = spell(value);
  return value;
}

void Settings::respell(Settings value) {
  value.path_ = path_;
  value.line_ = line_;
  *this = std::move(value);
}

void Settings::sort() {
  const auto order = [](const Settings& item) {
    return std::tuple(item.type_, item.number_, std::string_view(item.text_));
  };
  std::ranges::sort(list(), {}, order);
  list_.erase(std::ranges::unique(list_, {}, order).begin(), list_.end());
}

void Settings::refuse(std::string_view problem) const {
  const std::string line = line_ == 0 ? "" : std::format("line {}: ", line_);
  throw Error(std::format("{}{}{}{}", line, path_, path_.empty() ? "" : ": ", problem));
}

void Settings::refuse_unknown_keys() const {
  for (const auto& [key, value] : table_) {
    if (!any_key_ && !std::ranges::contains(known_keys_, key)) {
      value.refuse(std::format("there is no such setting here; the valid ones are {}",
                               absl::StrJoin(known_keys_, ", ")));
    }
    value.refuse_unknown_keys();
  }
  for (const Settings& item : list_) item.refuse_unknown_keys();
}

std::uint64_t Settings::fingerprint(std::uint64_t seed) const {
  seed = random_at(seed, static_cast<std::uint64_t>(type_));
  seed = random_at(seed, std::bit_cast<std::uint64_t>(number_));
  seed = hash(text_, seed);
  for (const Settings& item : list_) seed = item.fingerprint(seed);
  for (const auto& [key, value] : table_) seed = value.fingerprint(hash(key, seed));
  return random_at(seed, list_.size() + table_.size());
}

void Settings::expect(Type type, std::string_view description) const {
  if (is(type)) return;
  const std::string found = is(Type::table)  ? "a table"
                            : is(Type::list) ? "a list"
                            : is(Type::text) ? "the text " + quote(text_)
                                             : to_text();
  refuse(std::format("write {}, not {}", description, found));
}

}  // namespace fedbandit
