#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "common/base/time.h"

namespace fedbandit {

// A table of the configuration, or one value in it, which knows where it was written.
//
//   const std::size_t rank = settings.get("rank", 8).count(1, 1024);
//   if (Settings* rate = settings.find("rate")) rate_ = rate->number(0, 1);
//
// Reading is also the schema: it fills in the defaults, settles each value's spelling and notes the
// keys that exist. What is left afterwards is canonical. A getter throws Error, naming the line,
// the key and the cure, if the value is of another type or out of range.
class Settings {
 public:
  using List = std::vector<Settings>;
  using Table = std::map<std::string, Settings, std::less<>>;
  enum class Type : std::uint8_t { flag, number, text, list, table };

  // Messages name each key below `path`.
  static Settings parse(std::string_view toml, const std::string& path = {});

  // Implicit, so that defaults can be written plainly.
  Settings() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Settings(Number value)
      : type_(std::is_same_v<Number, bool> ? Type::flag : Type::number),
        number_(static_cast<double>(value) + 0.0) {}  // The sum turns -0 into 0.
  Settings(std::string text) : type_(Type::text), text_(std::move(text)) {}
  Settings(const char* text) : Settings(std::string(text)) {}
  explicit Settings(List list) : type_(Type::list), list_(std::move(list)) {}
  explicit Settings(Table table) : table_(std::move(table)) {}

  [[nodiscard]] bool is(Type type) const { return type_ == type; }

  // Keys of a table. References last as long as the table.
  Settings* find(std::string_view key);
  Settings& get(std::string_view key);
  Settings& get(std::string_view key, Settings fallback);
  // A table whose keys the user chooses.
  Table& entries();
  List& list();

  [[nodiscard]] bool flag() const;
  [[nodiscard]] double number(double least = std::numeric_limits<double>::lowest(),
                              double most = std::numeric_limits<double>::max()) const;
  [[nodiscard]] std::size_t count(std::size_t least, std::size_t most) const;
  [[nodiscard]] const std::string& text() const;
  // Text that a request could also hold: 1 to 1,024 bytes, none of them NUL.
  [[nodiscard]] const std::string& name() const;
  // The position of the text among `choices`.
  [[nodiscard]] std::size_t choice(const std::vector<std::string_view>& choices) const;
  Duration duration(Duration least, Duration most);

  // Puts another spelling of the value in its place.
  void respell(Settings value);
  // Sorts a list of plain values whose order has no meaning, and drops its repeats.
  void sort();

  [[noreturn]] void refuse(std::string_view problem) const;
  // Refuses any key, at any depth, that nothing has asked for.
  void refuse_unknown_keys() const;

  // The value on one line, and a table as a document.
  [[nodiscard]] std::string to_text() const;
  [[nodiscard]] std::string to_toml() const;
  // Stored and compared between machines, so it depends on the values alone.
  [[nodiscard]] std::uint64_t fingerprint(std::uint64_t seed = 0) const;

 private:
  friend class TomlReader;

  void expect(Type type, std::string_view description) const;
  [[nodiscard]] std::string path_to(std::string_view key) const;

  Type type_ = Type::table;
  double number_ = 0;
  std::string text_;
  List list_;
  Table table_;

  std::string path_;
  std::uint32_t line_ = 0;
  std::vector<std::string> known_keys_;
  bool any_key_ = false;
};

}  // namespace fedbandit
