#include <algorithm>
#include <cmath>
#include <limits>

#include "learner/definition/actions.h"
#include "learner/experts/distribution.h"
#include "learner/experts/kind.h"

namespace fedbandit {
namespace {

using Type = Settings::Type;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Range {
  double least = -kInfinity;
  double most = kInfinity;
};

// Holds if the field has one of the categories, or is a number in one of the ranges.
struct Condition {
  std::string field;
  std::vector<std::string> categories;  // Sorted.
  std::vector<Range> ranges;

  [[nodiscard]] bool holds(const Features& context) const {
    bool found = false;
    if (!categories.empty()) {
      context.for_each_category([&](std::string_view name, std::string_view value) {
        found = found || (name == field && std::ranges::binary_search(categories, value));
      });
    }
    if (found || ranges.empty()) return found;
    const std::span<const double> value = context.find_numbers(field);
    return value.size() == 1 && std::ranges::any_of(ranges, [&](const Range& range) {
             return range.least <= value[0] && value[0] <= range.most;
           });
  }
};

struct Rule {
  std::vector<Condition> conditions;
  std::vector<ActionValue> shares;
};

Range read_range(Settings& bounds) {
  Range range;
  if (const Settings* min = bounds.find("min")) range.least = min->number();
  if (const Settings* max = bounds.find("max")) range.most = max->number();
  if (const Settings* above = bounds.find("above")) {
    range.least = std::max(range.least, std::nextafter(above->number(), kInfinity));
  }
  if (const Settings* below = bounds.find("below")) {
    range.most = std::min(range.most, std::nextafter(below->number(), -kInfinity));
  }
  if (std::isinf(range.least) && std::isinf(range.most)) {
    bounds.refuse(R"(bound a range with min, max, above or below, and put the name of a nested )"
                  R"(field in quotes, as in "user.age" = { min = 18 })");
  }
  if (range.least > range.most) bounds.refuse("no number is in this range; widen it");
  return range;
}

Condition read_condition(const std::string& field, Settings& test) {
  Condition condition{field};
  if (test.is(Type::table)) {
    condition.ranges.push_back(read_range(test));
    return condition;
  }
  if (!test.is(Type::list)) test.respell(Settings(Settings::List{test}));
  if (test.list().empty()) test.refuse("list at least one value");
  for (Settings& value : test.list()) {
    if (value.is(Type::flag)) value.respell(value.flag() ? 1 : 0);
    if (value.is(Type::text)) {
      condition.categories.push_back(value.text());
    } else {
      condition.ranges.push_back({value.number(), value.number()});
    }
  }
  test.sort();
  std::ranges::sort(condition.categories);
  return condition;
}

std::vector<ActionValue> read_shares(Settings& advice) {
  if (!advice.is(Type::table)) return {{read_action_id(advice), 1}};
  std::vector<ActionValue> shares;
  for (const auto& [action, share] : advice.entries()) {
    if (share.number() < 0) share.refuse("write a share of 0 or more");
    if (share.number() > 0) shares.push_back({action, share.number()});
  }
  if (shares.empty()) advice.refuse("give some action a share above 0, as in { a = 1, b = 3 }");
  return shares;
}

Rule read_rule(Settings& settings) {
  Rule rule;
  for (auto& [field, test] : settings.get("when").entries()) {
    rule.conditions.push_back(read_condition(field, test));
  }
  rule.shares = read_shares(settings.get("then"));
  return rule;
}

}  // namespace

// One expert, which follows the first rule that applies and leads to an action on offer.
class RuleExpert final : public Expert {
 public:
  explicit RuleExpert(const ExpertSetup& setup) : name_(setup.name) {
    for (Settings& rule : setup.settings.get("rules", Settings(Settings::List{})).list()) {
      rules_.push_back(read_rule(rule));
    }
    if (Settings* otherwise = setup.settings.find("otherwise")) {
      rules_.push_back({{}, read_shares(*otherwise)});
    }
    if (rules_.empty()) {
      setup.settings.refuse(R"(add rules = [{ when = { device = "phone" }, then = "a" }], )"
                            R"(or otherwise = "a", or both)");
    }
  }

  void advise(std::span<const Query* const> queries, std::span<Advice> advice) override {
    for (std::size_t i = 0; i < queries.size(); ++i) {
      const auto holds = [&](const Condition& one) { return one.holds(queries[i]->context()); };
      for (const Rule& rule : rules_) {
        if (!std::ranges::all_of(rule.conditions, holds)) continue;
        if (writer_.add(name_, rule.shares, *queries[i], advice[i])) break;
      }
    }
  }

  [[nodiscard]] std::vector<GroupSpec> group_specs() const override { return {{name_, 1}}; }

 private:
  std::string name_;
  std::vector<Rule> rules_;
  DistributionWriter writer_;
};

template std::unique_ptr<Expert> construct<RuleExpert>(const ExpertSetup&);

}  // namespace fedbandit
