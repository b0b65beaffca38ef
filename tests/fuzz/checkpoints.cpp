#include "learner/config/model_reader.h"
#include "learner/merge/replica.h"
#include "storage/checkpoint.h"
#include "storage/store.h"
#include "tests/fuzz/fuzzer.h"

namespace fedbandit::fuzz {

std::vector<std::string> seeds() {
  std::vector<std::string> files;
  for (const Definition& definition : definitions()) {
    LocalStatistics statistics;
    Model model(definition, statistics);
    for (int i = 0; i < 3; ++i) exercise(model, plain_request());
    files.push_back(
        encode_checkpoint({{.name = "seed"}, {{definition->source, cluster_view(statistics)}}}));
  }
  return files;
}

void consume(std::string_view input) {
  // The checksum is put right, or no change would get past it.
  constexpr std::size_t kChecksumAt = 24;
  constexpr std::size_t kMessageAt = 32;
  std::string file(input);
  if (file.size() > kMessageAt) {
    file.replace(kChecksumAt, kMessageAt - kChecksumAt, number_key(hash(input.substr(kMessageAt))));
  }
  Replica replica;
  for (const Checkpoint::Part& part : decode_checkpoint(file).models) {
    const Definition definition = parse_model(part.source);
    replica.restore(definition, part.statistics);
    exercise(*replica.find(definition->name()), plain_request());
  }
}

}  // namespace fedbandit::fuzz
