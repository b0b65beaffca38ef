#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace fedbandit {

// An id that a node chose, such as "paris~5c1e09b7~2f". It names the node, so that a reward sent
// to another can be redirected; the run and the model, so that no id is used twice; and the
// serial number, so that it is found without a hash table.
struct GeneratedId {
  std::string_view node;
  std::uint64_t serial = 0;

  static std::optional<GeneratedId> parse(std::string_view id);
};

class IdGenerator {
 public:
  IdGenerator(std::string_view node, std::uint64_t run);

  void write(std::uint64_t serial, std::string& id) const;

 private:
  std::string prefix_;
};

}  // namespace fedbandit
