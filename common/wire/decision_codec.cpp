#include "common/wire/decision_codec.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <span>

#include "common/base/error.h"
#include "learner/exp4/record.h"

namespace fedbandit {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

std::optional<double> unless_none(double value) {
  return std::isnan(value) ? std::nullopt : std::optional(value);
}

[[noreturn]] void refuse() {
  throw Error(Code::internal, "a stored decision is damaged; restore the data folder");
}

template <class... Columns>
capnp::uint bytes_in(const Columns&... columns) {
  return (std::span(columns).size_bytes() + ...);
}

// Copies a column to `out`, which it advances. Returns the column's length.
template <class Column>
std::uint32_t put(const Column& column, capnp::byte*& out) {
  out = std::copy_n(reinterpret_cast<const capnp::byte*>(column.data()), bytes_in(column), out);
  return column.size();
}

// Fills a column from the front of `bytes`, which it shortens.
template <class Column>
void take(capnp::Data::Reader& bytes, std::size_t length, Column& column) {
  const std::size_t size = length * sizeof(typename Column::value_type);
  if (size > bytes.size()) refuse();
  column.resize(length);
  std::copy_n(bytes.begin(), size, reinterpret_cast<capnp::byte*>(column.data()));
  bytes = bytes.slice(size, bytes.size());
}

}  // namespace

void encode(const Decision& decision, wire::Decision::Builder builder) {
  builder.setAction(decision.action);
  builder.setProbability(decision.probability);
  builder.setRandomBits(decision.random_bits);
  capnp::byte* out = builder.initProbabilities(bytes_in(decision.probabilities)).begin();
  put(decision.probabilities, out);

  const Terms& terms = decision.terms;
  builder.setLearnerFingerprint(terms.learner_fingerprint);
  builder.setRewardMin(terms.reward_min);
  builder.setRewardMax(terms.reward_max);
  builder.setDefaultReward(terms.default_reward.value_or(kNone));
  builder.setFullFeedback(terms.full_feedback);
  builder.setFrozen(terms.frozen);

  builder.setOrdinal(decision.ordinal);
  builder.setPartition(decision.partition);
  builder.setRewardBaseline(decision.reward_baseline.value_or(kNone));
  builder.setBaselineGap(decision.baseline_gap);
  builder.setImplicitExploration(decision.implicit_exploration);
  builder.setDisagreement(decision.disagreement);

  const AdviceRecord& advice = decision.advice;
  const capnp::uint size = bytes_in(decision.support, advice.experts, advice.groups, advice.agreed,
                                    advice.shares, advice.actions, advice.names);
  out = builder.initColumns(size).begin();
  builder.setSupport(put(decision.support, out));
  builder.setExperts(put(advice.experts, out));
  builder.setGroups(put(advice.groups, out));
  builder.setAgreed(put(advice.agreed, out));
  builder.setShares(put(advice.shares, out));
  builder.setActions(put(advice.actions, out));
  builder.setNames(put(advice.names, out));
}

void decode(wire::Decision::Reader reader, Decision& decision) {
  decision.action = reader.getAction();
  decision.probability = reader.getProbability();
  decision.random_bits = reader.getRandomBits();
  capnp::Data::Reader bytes = reader.getProbabilities();
  take(bytes, bytes.size() / sizeof(float), decision.probabilities);

  decision.terms = {.learner_fingerprint = reader.getLearnerFingerprint(),
                    .reward_min = reader.getRewardMin(),
                    .reward_max = reader.getRewardMax(),
                    .default_reward = unless_none(reader.getDefaultReward()),
                    .full_feedback = reader.getFullFeedback(),
                    .frozen = reader.getFrozen()};

  decision.ordinal = reader.getOrdinal();
  decision.partition = reader.getPartition();
  decision.reward_baseline = unless_none(reader.getRewardBaseline());
  decision.baseline_gap = reader.getBaselineGap();
  decision.implicit_exploration = reader.getImplicitExploration();
  decision.disagreement = reader.getDisagreement();

  AdviceRecord& advice = decision.advice;
  bytes = reader.getColumns();
  take(bytes, reader.getSupport(), decision.support);
  take(bytes, reader.getExperts(), advice.experts);
  take(bytes, reader.getGroups(), advice.groups);
  take(bytes, reader.getAgreed(), advice.agreed);
  take(bytes, reader.getShares(), advice.shares);
  take(bytes, reader.getActions(), advice.actions);
  take(bytes, reader.getNames(), advice.names);
  if (!is_consistent(decision)) refuse();
}

}  // namespace fedbandit
