#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "cli/events/event_source.h"

namespace fedbandit {

// An event with its decide request encoded ahead of the timed run.
struct Question {
  Event event;
  std::string model;
  std::string message;
};

// How one kind of server is spoken to. A reply that refuses a request throws Error.
class Protocol {
 public:
  virtual ~Protocol() = default;

  [[nodiscard]] virtual std::string decide_message(const Request& request,
                                                   const std::string& model) = 0;
  // The length of the reply at the start of `input`, or 0 if it has not all come.
  [[nodiscard]] virtual std::size_t reply_size(std::string_view input) = 0;
  // Appends the request that rewards the decision in `reply`, and returns the reward.
  virtual double append_reward(const Question& question, std::string_view reply,
                               std::string& out) = 0;
  virtual void check_acknowledgement(std::string_view reply) = 0;
};

}  // namespace fedbandit
