#pragma once

#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "learner/exp4/model.h"

// Each fuzzer defines these two, and driver.cpp hands them to libFuzzer.
namespace fedbandit::fuzz {

// Valid inputs to start from.
std::vector<std::string> seeds();
// May throw Error. Anything else is a finding.
void consume(std::string_view input);

// Makes one decision and learns from it. No number that comes of that may be infinite.
void exercise(Model& model, const Request& request, const Feedback& feedback = {.reward = 1});
Request plain_request();
// With the experts that are quick to set up, and the default ones.
const std::vector<Definition>& definitions();

}  // namespace fedbandit::fuzz
