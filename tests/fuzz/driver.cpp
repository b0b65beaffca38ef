#include <filesystem>

#include "common/base/error.h"
#include "common/base/files.h"
#include "learner/config/config.h"
#include "tests/fuzz/fuzzer.h"

namespace fedbandit::fuzz {

void exercise(Model& model, const Request& request, const Feedback& feedback) {
  Query query;
  model.prepare(request, query);
  Decision decision;
  const Query* const asked = &query;
  Decision* const answer = &decision;
  const std::uint64_t random_bits = random_at(model.decisions(), 0);
  model.decide({&asked, 1}, {&random_bits, 1}, {&answer, 1});
  const bool is_probability = decision.probability > 0 && decision.probability <= 1;
  if (!is_probability) std::abort();
  model.count_settled(query, decision, feedback);
  for (const ExpertSummary& expert : model.summary().experts) {
    if (!std::isfinite(expert.weight)) std::abort();
  }
}

Request plain_request() {
  Request request{.advice = {{"editor", {{"a", 1}, {"b", 3}}}}};
  request.context.add_number("hour", 9);
  request.context.add_category("device", "phone");
  return request;
}

const std::vector<Definition>& definitions() {
  static const std::vector<Definition> models =
      parse_config(
          "[models.default]\n"
          "[models.quick]\nexperts = [{ kind = 'supplied' }, { kind = 'constant' }]")
          .models;
  return models;
}

}  // namespace fedbandit::fuzz

// The last argument is the folder of the corpus.
extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  if (!std::filesystem::is_directory(corpus)) return 0;
  int number = 0;
  for (const std::string& seed : fedbandit::fuzz::seeds()) {
    fedbandit::write_file(corpus / ("seed-" + std::to_string(++number)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  try {
    if (size != 0) fedbandit::fuzz::consume({data, size});
  } catch (const fedbandit::Error&) {
    return 0;  // A refusal is the right answer to bad input.
  }
  return 0;
}
