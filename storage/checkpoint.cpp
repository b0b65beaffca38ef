#include "storage/checkpoint.h"

#include <format>

#include "common/base/hash.h"
#include "common/wire/merge_codec.h"
#include "common/wire/message.h"
#include "storage/store.h"

namespace fedbandit {
namespace {

constexpr std::string_view kMagic = "fedbandit checkpoint ";
constexpr std::string_view kVersion = "01\n";  // Ends on a word boundary.
constexpr std::size_t kChecksumBytes = 8;

std::string checksum(std::string_view message) { return number_key(hash(message)); }

std::string_view checked_message(std::string_view file) {
  if (!file.starts_with(kMagic)) {
    throw Error("this is not a checkpoint; give a file that `fedbandit checkpoint export` wrote");
  }
  file.remove_prefix(kMagic.size());
  constexpr std::size_t kHeaderBytes = kVersion.size() + kChecksumBytes;
  if (file.size() >= kHeaderBytes && !file.starts_with(kVersion)) {
    throw Error(
        std::format("the checkpoint has format {} and this release reads format {}; use "
                    "the newer fedbandit that wrote it",
                    quote(file.substr(0, 2)), quote(kVersion.substr(0, 2))));
  }
  if (file.size() < kHeaderBytes ||
      file.substr(kVersion.size(), kChecksumBytes) != checksum(file.substr(kHeaderBytes))) {
    throw Error("the checkpoint is damaged or cut short, as its checksum shows; export it again");
  }
  return file.substr(kHeaderBytes);
}

}  // namespace

std::string_view name_of(CheckpointKind kind) {
  if (kind == CheckpointKind::periodic) return "periodic";
  return kind == CheckpointKind::safety ? "safety" : "named";
}

void encode(const CheckpointInfo& info, wire::CheckpointInfo::Builder out) {
  out.setName(as_text(info.name));
  out.setKind(static_cast<wire::CheckpointInfo::Kind>(info.kind));
  out.setCreatedMs(info.created.time_since_epoch().count());
  encode_texts(info.models, out.initModels(length_of(info.models)));
  out.setRewards(info.rewards);
  encode_texts(info.lacks, out.initLacks(length_of(info.lacks)));
  out.setWhole(info.whole);
}

CheckpointInfo decode(wire::CheckpointInfo::Reader in) {
  return {.name = in.getName(),
          .kind = static_cast<CheckpointKind>(in.getKind()),
          .created = WallTime(Duration(in.getCreatedMs())),
          .models = decode_texts(in.getModels()),
          .rewards = in.getRewards(),
          .lacks = decode_texts(in.getLacks()),
          .whole = in.getWhole()};
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  const std::string message = write_message<wire::Checkpoint>([&](wire::Checkpoint::Builder out) {
    encode(checkpoint.info, out.initInfo());
    encode_each(checkpoint.models, out.initModels(length_of(checkpoint.models)),
                [](const Checkpoint::Part& part, wire::ModelState::Builder entry) {
                  encode(part.source, entry.initSource());
                  encode(part.statistics, entry);
                });
  });
  return std::format("{}{}{}", kMagic, kVersion, checksum(message)).append(message);
}

Checkpoint decode_checkpoint(std::string_view file) {
  return read_message<wire::Checkpoint>(checked_message(file), [](wire::Checkpoint::Reader in) {
    Checkpoint checkpoint{.info = decode(in.getInfo())};
    checkpoint.info.models.clear();
    for (const auto model : in.getModels()) {
      checkpoint.models.push_back({decode(model.getSource()), decode_statistics(model)});
      checkpoint.info.models.push_back(checkpoint.models.back().source.name);
      check(checkpoint.models.back().statistics);
    }
    return checkpoint;
  });
}

}  // namespace fedbandit
