// Settings to and from TOML text.

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>
#include <format>

#include "common/base/error.h"
#include "common/base/number_text.h"
#include "common/config/settings.h"

namespace fedbandit {
namespace {

std::string spell_text(std::string_view text) {
  std::string spelt = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') spelt += '\\';
    spelt += absl::ascii_iscntrl(c) ? std::format("\\u{:04x}", int{c}) : std::string(1, c);
  }
  return spelt + '"';
}

std::string spell_key(std::string_view key) {
  const auto plain = [](char c) { return absl::ascii_isalnum(c) || c == '_' || c == '-'; };
  return !key.empty() && std::ranges::all_of(key, plain) ? std::string(key) : spell_text(key);
}

// toml++ bounds the nesting of brackets but not of dotted keys, and recurses once for each part.
void check_dotted_keys(std::string_view toml) {
  constexpr int kMostDots = 1024;
  int line = 1;
  int dots = 0;
  char open_quote = 0;
  bool escaped = false;
  for (const char c : toml) {
    if (c == '\n') {
      ++line;
      open_quote = 0;
    }
    if (open_quote == 0 && (c == '\n' || c == '=' || c == ',')) dots = 0;
    if (!escaped && (c == '"' || c == '\'') && (open_quote == 0 || open_quote == c)) {
      open_quote = open_quote == 0 ? c : '\0';
    }
    escaped = !escaped && open_quote == '"' && c == '\\';
    if (c == '.' && ++dots > kMostDots) {
      throw Error(std::format("line {}: this is nested too deeply; flatten it", line));
    }
  }
}

}  // namespace

class TomlReader {
 public:
  static Settings read(const toml::node& node, const std::string& path, int depth) {
    Settings value = scalar(node);
    value.path_ = path;
    value.line_ = depth == 0 ? 0 : node.source().begin.line;
    if (depth > kDeepest) value.refuse("this is nested too deeply; flatten it");
    if (!std::isfinite(value.number_)) value.refuse("write a finite number");
    if (const toml::array* array = node.as_array()) {
      value.type_ = Settings::Type::list;
      for (const toml::node& item : *array) {
        value.list_.push_back(
            read(item, std::format("{}[{}]", path, value.list_.size()), depth + 1));
      }
    } else if (const toml::table* table = node.as_table()) {
      for (const auto& [key, item] : *table) {
        value.table_.emplace(key.str(), read(item, value.path_to(key.str()), depth + 1));
      }
    } else if (value.is(Settings::Type::table)) {
      value.refuse("no setting takes a date or a time; put it in quotes");
    }
    return value;
  }

 private:
  static constexpr int kDeepest = 32;

  static Settings scalar(const toml::node& node) {
    if (const auto* flag = node.as_boolean()) return flag->get();
    if (const auto* integer = node.as_integer()) return integer->get();
    if (const auto* real = node.as_floating_point()) return real->get();
    if (const auto* text = node.as_string()) return text->get();
    return {};
  }
};

Settings Settings::parse(std::string_view toml, const std::string& path) {
  check_dotted_keys(toml);
  try {
    return TomlReader::read(toml::parse(toml), path, 0);
  } catch (const toml::parse_error& error) {
    const toml::source_position at = error.source().begin;
    throw Error(std::format("line {}, column {}: this is not valid TOML: {}", at.line, at.column,
                            error.description()));
  }
}

std::string Settings::path_to(std::string_view key) const {
  return (path_.empty() ? "" : path_ + ".") + spell_key(key.substr(0, 100));
}

std::string Settings::to_text() const {
  if (is(Type::flag)) return flag() ? "true" : "false";
  if (is(Type::number)) return number_text(number_);
  if (is(Type::text)) return spell_text(text_);
  std::vector<std::string> parts;
  parts.reserve(list_.size() + table_.size());
  for (const Settings& item : list_) parts.push_back(item.to_text());
  for (const auto& [key, value] : table_) parts.push_back(spell_key(key) + " = " + value.to_text());
  return is(Type::list) ? std::format("[{}]", absl::StrJoin(parts, ", "))
                        : std::format("{{ {} }}", absl::StrJoin(parts, ", "));
}

std::string Settings::to_toml() const {
  std::string toml;
  for (const auto& [key, value] : table_) toml += spell_key(key) + " = " + value.to_text() + "\n";
  return toml;
}

}  // namespace fedbandit
