#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/wire/merge.capnp.h"
#include "learner/merge/merge.h"

namespace fedbandit {

// Decoding throws Error if the input is malformed. It does not check the numbers: see
// check(SufficientStatistics).

std::string encode(const MergeRequest& request);
std::string encode(const MergeReply& reply);
MergeRequest decode_merge_request(std::string_view message);
MergeReply decode_merge_reply(std::string_view message);

// The parts that checkpoints and the stores share.
void encode(const Delta& delta, wire::Delta::Builder out);
void encode(const ModelSource& source, wire::ModelSource::Builder out);
void encode(const SufficientStatistics& statistics, wire::ModelState::Builder out);
Delta decode(wire::Delta::Reader in);
ModelSource decode(wire::ModelSource::Reader in);
SufficientStatistics decode_statistics(wire::ModelState::Reader in);

capnp::Data::Reader as_data(std::span<const double> numbers);
std::vector<double> numbers_of(capnp::Data::Reader data);

}  // namespace fedbandit
