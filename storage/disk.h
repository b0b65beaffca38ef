#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "common/base/error.h"
#include "storage/store.h"

namespace fedbandit {

enum class Durability : std::uint8_t {
  written,  // Survives the death of the process.
  synced,   // Survives a power cut.
};

// Takes batches to a store, in order, without making the caller wait.
class Disk {
 public:
  using Fault = std::optional<Refusal>;
  using Done = std::function<void(const Fault&)>;

  virtual ~Disk() = default;

  virtual void submit(WriteBatch batch) = 0;
  // Calls `done` once all that was submitted is that durable, or as soon as the store fails. Where
  // that is so already, it is called from in here.
  virtual void after(Durability durability, Done done) = 0;

  // Set from a failure until the store has caught up.
  [[nodiscard]] virtual Fault fault() const = 0;
  [[nodiscard]] virtual std::size_t unwritten_bytes() const = 0;
};

}  // namespace fedbandit
