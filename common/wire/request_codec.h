#pragma once

#include <cstddef>
#include <limits>

#include "common/wire/request.capnp.h"
#include "learner/request/request.h"

namespace fedbandit {

void encode(const Request& request, wire::Request::Builder out);
void encode(const Feedback& feedback, wire::Feedback::Builder out);

// These overwrite their target in place, and throw Error if the input is malformed.
void decode(wire::Request::Reader in, Request& request,
            std::size_t most_actions = std::numeric_limits<std::size_t>::max());
void decode(wire::Feedback::Reader in, Feedback& feedback);

}  // namespace fedbandit
