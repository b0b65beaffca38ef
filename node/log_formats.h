#pragma once

#include <string>

#include "node/log_join.h"

namespace fedbandit {

// These append one line, in the formats of docs/evaluation.md.

void append_jsonl(const JoinedDecision& joined, std::string& out);
// Vowpal Wabbit learns from every line, so a decision that has no reward gets none.
void append_dsjson(const JoinedDecision& joined, std::string& out);

}  // namespace fedbandit
