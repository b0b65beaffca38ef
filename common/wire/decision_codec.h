#pragma once

#include "common/wire/decision.capnp.h"
#include "learner/exp4/decision.h"

namespace fedbandit {

void encode(const Decision& decision, wire::Decision::Builder builder);

// Overwrites `decision`, reusing its memory. Throws Error if the parts do not fit together.
void decode(wire::Decision::Reader reader, Decision& decision);

}  // namespace fedbandit
