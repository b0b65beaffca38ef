#pragma once

#include <array>
#include <cmath>

#include "tests/learned/player.h"

namespace fedbandit::testing {

// A fixed number between -1 and 1.
inline double constant(std::uint64_t table, std::uint64_t index) {
  return 2 * unit_interval(random_at(table, index)) - 1;
}

// Five classes as overlapping clouds in eight numbers. A random choice has a regret of 0.8.
// `shift` rotates the labels.
inline World clouds(std::size_t shift = 0) {
  return [shift](Dice& dice, Round& round) {
    const std::size_t kind = dice.below(5);
    for (std::size_t i = 0; i < 8; ++i) {
      round.request.context.add_number("x" + std::to_string(i),
                                       2 * constant(kind, i) + dice.normal());
    }
    round.label(5, (kind + shift) % 5);
  };
}

// Ten candidates from a pool. Users like the ads of their own topic, and cheap ones. The mean
// chance of a click is about 0.015, and the best candidate's about 0.05.
inline World ads(std::size_t pool) {
  return [pool](Dice& dice, Round& round) {
    const std::size_t interest = dice.below(6);
    round.request.context.add_category("interest", std::to_string(interest));
    round.request.context.add_category("user", std::to_string(dice.below(1'000'000)));
    round.request.context.add_number("age", 40 + 10 * dice.normal());
    for (std::size_t i = 0; i < 10; ++i) {
      const std::size_t id = i + 10 * dice.below(pool / 10);
      const std::size_t topic = random_at(1, id) % 6;
      const double dearness = constant(2, id);
      Features& ad = round.offer(id, (topic == interest ? 0.045 : 0.007) * std::exp(-dearness / 2));
      ad.add_category("topic", std::to_string(topic));
      ad.add_number("price", 20 * std::exp(dearness));
    }
  };
}

}  // namespace fedbandit::testing
