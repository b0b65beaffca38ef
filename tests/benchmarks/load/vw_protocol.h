#pragma once

#include <charconv>
#include <format>
#include <iterator>
#include <random>

#include "tests/benchmarks/load/protocol.h"

namespace fedbandit {

// The daemon of Vowpal Wabbit. It answers with probabilities and keeps no decision, so the client
// draws the action, and sends the example again with a label.
class VwProtocol final : public Protocol {
 public:
  // With `candidates`, for --cb_explore_adf: a line for each action. Otherwise for --cb_explore.
  explicit VwProtocol(bool candidates) : candidates_(candidates) {}

  std::string decide_message(const Request& request, const std::string& /*model*/) override {
    if (!candidates_) return line("|U", request.context);
    std::string message = line("shared |U", request.context);
    for (const Action& action : request.actions) message += line("|A", action.features);
    return message + '\n';
  }

  std::size_t reply_size(std::string_view input) override {
    const std::size_t end = input.find("\n\n");
    return end == std::string_view::npos ? 0 : end + 2;
  }

  double append_reward(const Question& question, std::string_view reply,
                       std::string& out) override {
    const Choice choice = draw(reply);
    const double reward =
        question.event.reward_of(question.event.request.actions.at(choice.action).id);
    const std::string_view message = question.message;
    std::size_t labelled = 0;
    for (std::size_t i = 0; candidates_ && i <= choice.action; ++i) {
      labelled = message.find('\n', labelled) + 1;
    }
    std::format_to(std::back_inserter(out), "{}{}:{}:{} {}", message.substr(0, labelled),
                   candidates_ ? 0 : choice.action + 1, -reward, choice.probability,
                   message.substr(labelled));
    return reward;
  }

  // The daemon answers a labelled example with one more prediction.
  void check_acknowledgement(std::string_view /*reply*/) override {}

 private:
  struct Choice {
    std::size_t action = 0;
    double probability = 0;
  };

  static std::string line(std::string text, const Features& features) {
    const auto out = std::back_inserter(text);
    features.for_each_number([&](std::string_view name, std::span<const double> numbers) {
      if (numbers.size() != 1) throw Error("give VW one name for each number");
      std::format_to(out, " {}:{}", name, numbers.front());
    });
    features.for_each_category([&](std::string_view name, std::string_view value) {
      std::format_to(out, " {}={}", name, value);
    });
    return text + '\n';
  }

  // Reads "1:0.9,0:0.1". Actions count from 0 here, but from 1 in a label.
  Choice draw(std::string_view reply) {
    const auto take = [&](auto& number) {
      const auto [end, fault] = std::from_chars(reply.begin(), reply.end(), number);
      if (fault != std::errc{}) throw Error("VW answered " + quote(reply));
      reply = {std::next(end), reply.end()};
    };
    Choice choice;
    double left = std::uniform_real_distribution()(random_);
    while (left >= 0 && reply != "\n") {
      take(choice.action);
      take(choice.probability);
      left -= choice.probability;
    }
    return choice;
  }

  bool candidates_;
  std::mt19937_64 random_;
};

}  // namespace fedbandit
