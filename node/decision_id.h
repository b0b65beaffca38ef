#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fedbandit {

// An id that a node chose, such as "paris~a41f5c1e09b7~2f". It names the node and, in four digits,
// the model, so that a misdirected reward is told so; the run, so that no id is used twice after a
// power cut; and the serial number, so that it is found without a hash table.
struct GeneratedId {
  std::string_view node;
  std::string_view model_tag;
  std::uint64_t serial = 0;

  static std::optional<GeneratedId> parse(std::string_view id);
};

class IdGenerator {
 public:
  IdGenerator(std::string_view node, std::string_view model, std::uint64_t run);

  // Whether the id is of this node and this model, in any run.
  [[nodiscard]] bool made(const GeneratedId& id) const;
  void write(std::uint64_t serial, std::string& id) const;

 private:
  std::string prefix_;
};

}  // namespace fedbandit
