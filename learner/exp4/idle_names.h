#pragma once

#include <map>
#include <string>
#include <utility>

#include "learner/statistics/statistics.h"

namespace fedbandit {

struct ModelState;

// How much each partition and named expert has been used, by the section and block that count it.
using NameUse = std::map<std::pair<std::string, std::string>, double>;

// The blocks of the names that should make room for new ones. Only a kind of name that has reached
// its limit loses any. Those go whose `use` has not changed, the least used first, until half of
// the limit is free. Brings `use` up to date.
BlockNames find_idle_names(const ModelState& state, NameUse& use);

}  // namespace fedbandit
