#include "learner/experts/learned/crosses.h"

#include <algorithm>
#include <cmath>

#include "learner/experts/learned/logistic.h"

namespace fedbandit::learned {
namespace {

// Features are crossed with features only up to this many numbers, and as many categories.
constexpr std::size_t kLongestContext = 64;
constexpr std::size_t kLongestAction = 32;

// The row itself if it is short, or else a copy in `room` with its numbers folded together.
const Row& shorten(const Row& row, std::size_t longest, Row& room) {
  const std::span<const std::uint64_t> categories = row.categories();
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): the callers own their rows.
  if (row.numbers <= longest && categories.size() <= longest) return row;
  room.numbers = std::min(row.numbers, longest);
  room.keys.assign(row.keys.data(), row.keys.data() + room.numbers);
  room.values.assign(row.values.data(), row.values.data() + room.numbers);
  if (row.numbers > longest) {
    const float share = std::sqrt(static_cast<float>(longest) / static_cast<float>(row.numbers));
    for (std::size_t i = 0; i < longest; ++i) room.keys[i] = i;
    std::ranges::fill(room.values, 0);
    for (std::size_t i = 0; i < row.numbers; ++i) {
      room.values[row.keys[i] & (longest - 1)] += share * sign_of(row.keys[i]) * row.values[i];
    }
  }
  for (const std::uint64_t key : categories.first(std::min(categories.size(), longest))) {
    room.keys.push_back(key);
    room.values.push_back(1);
  }
  return room;
}

// Scales a row so that, however long it is, it adds about the same variance to a score.
float share_of(const Row& row) {
  return 1 / std::sqrt(static_cast<float>(std::max<std::size_t>(row.keys.size(), 1)));
}

// The key of a cross is the exclusive or of a key from each side. Each pair of names thus has a
// region of the table, with a prior of its own: few pairs matter, and the rest should add no noise.
constexpr TableShape kPairs{.region_bits = 7, .cell_bits = 11, .variance = 2};

std::uint64_t pairing_key(std::uint64_t name_bits, std::uint64_t key) {
  return name_bits << kPairs.cell_bits | key % (1U << kPairs.cell_bits);
}

// Scrambled, since both sides may have the same names, or arrays with consecutive keys.
std::uint64_t pairing_key(const Row& action, std::size_t i) {
  return pairing_key(random_at(action.name_bits(i), 2), random_at(action.keys[i], 3));
}

// Each two of the row's first few categories as one, keyed to be crossed with id_key(). They are
// for actions without features, which tend to be few enough to learn something so specific.
void couple(const Row& row, std::span<const double> raw, Row& couples) {
  constexpr std::size_t kMostCoupled = 12;
  constexpr std::size_t kMostCodes = 24;
  constexpr double kLargestCode = 1e6;
  couples.keys.clear();
  for (std::size_t i = row.numbers; i < std::min(row.keys.size(), row.numbers + kMostCoupled);
       ++i) {
    for (std::size_t j = row.numbers; j < i; ++j) {
      couples.keys.push_back(pairing_key(row.name_bits(i) + row.name_bits(j),
                                         random_at(row.keys[i] + row.keys[j], 0)));
    }
  }
  // A whole number may well be a code, such as a weekday, so it also counts as a category.
  for (std::size_t i = 0; raw.size() <= kMostCodes && i < raw.size(); ++i) {
    if (!(std::abs(raw[i]) < kLargestCode)) continue;
    const auto code = static_cast<std::int64_t>(raw[i]);
    if (static_cast<double>(code) != raw[i]) continue;
    couples.keys.push_back(
        pairing_key(row.name_bits(i), random_at(row.keys[i], static_cast<std::uint64_t>(code))));
  }
  couples.values.assign(couples.keys.size(), 1);
}

std::uint64_t id_key(std::uint64_t id) { return pairing_key(0, id); }

void add(Belief& sum, Belief weight, float value) {
  sum.mean += weight.mean * value;
  sum.variance += weight.variance * value * value;
}

// The row times its weights, whose keys are its own crossed with `base`.
Belief product(const Weights& table, std::uint64_t base, const Row& row) {
  Belief sum{};
  for (std::size_t i = 0; i < row.keys.size(); ++i) {
    add(sum, table.at(base ^ row.keys[i]), row.values[i]);
  }
  return sum;
}

}  // namespace

Crosses::Crosses(const StatisticsScope& memory)
    : contexts_(memory.section("contexts"), {0, 13, 0.25}),
      ids_(memory.section("ids"), {0, 14, 0.25}),
      ids_by_context_(memory.section("ids-by-context"), {0, 16, 0.5}),
      ids_by_couples_(memory.section("ids-by-couples"), kPairs),
      features_(memory.section("features"), {0, 13, 0.25}),
      features_by_context_(memory.section("features-by-context"), kPairs) {}

void Crosses::score(const Query& query, const Row& context, std::span<const Row> actions,
                    const Outlook& outlook, std::span<float> scores) {
  ids_.open(outlook);
  ids_by_context_.open(outlook);
  if (actions.empty()) couple(context, query.context().numbers, couples_);
  const bool coupled = actions.empty() && !couples_.keys.empty();
  if (coupled) ids_by_couples_.open(outlook);
  if (!actions.empty()) {
    features_.open(outlook);
    features_by_context_.open(outlook);
    pair_context(shorten(context, kLongestContext, short_context_));
    ++queries_;
  }
  const auto optimism =
      static_cast<float>(std::sqrt(outlook.dispersion * std::log(outlook.count + 8)) / 3);
  const float share = share_of(context);
  const float share_of_couples = share_of(couples_);
  variances_.resize(scores.size());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    const std::uint64_t id = query.action(i).key;
    Belief sum = actions.empty() ? Belief{} : judge_features(actions[i]);
    add(sum, ids_.at(id), 1);
    add(sum, product(ids_by_context_, id, context), share);
    if (coupled) add(sum, product(ids_by_couples_, id_key(id), couples_), share_of_couples);
    scores[i] = sum.mean;
    variances_[i] = sum.variance;
  }
#pragma omp simd
  for (std::size_t i = 0; i < scores.size(); ++i) scores[i] += optimism * std::sqrt(variances_[i]);
}

void Crosses::pair_context(const Row& context) {
  paired_context_ = context;
  for (std::size_t i = 0; i < context.keys.size(); ++i) {
    paired_context_.keys[i] = pairing_key(context.name_bits(i), context.keys[i]);
  }
}

Belief Crosses::judge_features(const Row& action) {
  Belief sum{};
  add(sum, product(features_, 0, action), share_of(action));
  const Row& crossed = shorten(action, kLongestAction, short_action_);
  const float share = share_of(crossed) * share_of(paired_context_);
  for (std::size_t i = 0; i < crossed.keys.size(); ++i) {
    const std::uint64_t key = crossed.keys[i];
    Memo& memo = memos_[key % memos_.size()];
    if (memo.key != key || memo.query != queries_) {
      memo = {key, queries_,
              product(features_by_context_, pairing_key(crossed, i), paired_context_)};
    }
    add(sum, memo.belief, share * crossed.values[i]);
  }
  return sum;
}

// Assumed density filtering: each weight takes a part of the surprise that follows its variance.
float Crosses::learn(const TrainingExample& example, const Row& context, const Row& action,
                     const Outlook& outlook) {
  list_terms(example, context, action, outlook);
  Belief score{static_cast<float>(outlook.log_odds), 0};
  for (const Part& part : parts_) {
    for (const Term& term : terms_of(part)) add(score, part.table->at(term.key), term.value);
  }

  const Parabola parabola(score.mean, outlook);
  const double stride = std::max(std::abs(example.count), 1.0);
  const double damping = 1 / (1 + stride * parabola.curvature * score.variance);
  const double curvature = damping * example.count * parabola.curvature;
  const double surprise = damping * parabola.surprise(example.count, example.reward);
  for (const Part& part : parts_) part.table->learn(terms_of(part), curvature, surprise);
  return score.mean;
}

void Crosses::begin_part(Weights& table, const Outlook& outlook) {
  table.open(outlook);
  parts_.push_back({&table, terms_.size()});
}

void Crosses::add_term(Term term) {
  terms_.push_back(term);
  ++parts_.back().count;
}

void Crosses::add_terms(std::uint64_t base, const Row& row, float factor) {
  const float share = factor * share_of(row);
  const std::size_t first = terms_.size();
  terms_.resize(first + row.keys.size());
  Term* next = terms_.data() + first;
  for (std::size_t i = 0; i < row.keys.size(); ++i) {
    if (row.values[i] != 0) *next++ = {base ^ row.keys[i], share * row.values[i]};
  }
  terms_.resize(static_cast<std::size_t>(next - terms_.data()));
  parts_.back().count += terms_.size() - first;
}

std::span<const Term> Crosses::terms_of(const Part& part) const {
  return std::span(terms_).subspan(part.first, part.count);
}

void Crosses::list_terms(const TrainingExample& example, const Row& context, const Row& action,
                         const Outlook& outlook) {
  terms_.clear();
  parts_.clear();
  const std::uint64_t id = example.query.action(example.action).key;
  const Row& short_context = shorten(context, kLongestContext, short_context_);
  begin_part(contexts_, outlook);
  add_term({0, 1});
  add_terms(1, short_context);
  begin_part(ids_, outlook);
  add_term({id, 1});
  begin_part(ids_by_context_, outlook);
  add_terms(id, context);
  if (action.keys.empty()) {
    couple(context, example.query.context().numbers, couples_);
    if (couples_.keys.empty()) return;
    begin_part(ids_by_couples_, outlook);
    return add_terms(id_key(id), couples_);
  }

  begin_part(features_, outlook);
  add_terms(0, action);
  begin_part(features_by_context_, outlook);
  pair_context(short_context);
  const Row& crossed = shorten(action, kLongestAction, short_action_);
  for (std::size_t i = 0; i < crossed.keys.size(); ++i) {
    if (crossed.values[i] == 0) continue;
    add_terms(pairing_key(crossed, i), paired_context_, share_of(crossed) * crossed.values[i]);
  }
}

void Crosses::forget(Whose whose) {
  for (Weights* const table :
       {&contexts_, &ids_, &ids_by_context_, &ids_by_couples_, &features_, &features_by_context_}) {
    table->forget(whose);
  }
}

}  // namespace fedbandit::learned
