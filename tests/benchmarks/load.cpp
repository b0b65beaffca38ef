// Loads a server on loopback with a file's events, over and over, and prints what it saw as JSON.

#include <algorithm>
#include <memory>
#include <print>

#include "cli/arguments/command.h"
#include "tests/benchmarks/load/driver.h"
#include "tests/benchmarks/load/http_protocol.h"
#include "tests/benchmarks/load/stream_protocol.h"
#include "tests/benchmarks/load/vw_protocol.h"

namespace fedbandit {
namespace {

struct Options {
  EventFile file;
  std::string protocol = "stream";
  std::vector<std::string> models{"default"};
  LoadPattern pattern;
};

std::unique_ptr<Protocol> protocol_named(std::string_view name) {
  if (name == "stream") return std::make_unique<StreamProtocol>();
  if (name == "http") return std::make_unique<NativeProtocol>();
  if (name == "personalizer") return std::make_unique<PersonalizerProtocol>();
  return std::make_unique<VwProtocol>(name == "vw-candidates");
}

std::vector<Question> read_questions(const Options& options, Protocol& protocol) {
  std::vector<Question> questions;
  const auto source = open_events(options.file);
  for (Event event; source->next(event);) {
    const std::string& model = options.models[questions.size() % options.models.size()];
    questions.push_back({event, model, protocol.decide_message(event.request, model)});
  }
  if (questions.empty()) throw Error("the file has no events");
  return questions;
}

void run(const Options& options) {
  const auto protocol = protocol_named(options.protocol);
  const std::vector<Question> questions = read_questions(options, *protocol);
  LoadResult result = Driver(*protocol, questions, options.pattern).run();
  std::ranges::sort(result.latencies);
  const std::size_t events = result.latencies.size();
  std::print(R"({{"events":{},"seconds":{},"mean_reward":{},"p50":{},"p99":{}}})"
             "\n",
             events, result.seconds, result.rewards / static_cast<double>(events),
             result.latencies.at(events / 2), result.latencies.at(events * 99 / 100));
}

void add_options(Command program, Options& options) {
  LoadPattern& pattern = options.pattern;
  add_event_file_options(program, options.file);
  program.option("--port", pattern.port, "PORT", "The server's port").required().between(1, 65'535);
  program.option("--protocol", options.protocol, "NAME", "What the server speaks")
      .one_of({"stream", "http", "personalizer", "vw", "vw-candidates"});
  program.option("--models", options.models, "NAMES", "The models to address, in turn");
  program.option("--seconds", pattern.seconds, "S", "How long to go on");
  program.option("--connections", pattern.connections, "N", "How many connections to open");
  program.option("--depth", pattern.depth, "N", "Requests in flight on each connection");
  program.option("--rate", pattern.rate, "N", "Events a second, in place of a number in flight");
  program.on_run([&options] { run(options); });
}

}  // namespace
}  // namespace fedbandit

int main(int argc, char** argv) {
  using namespace fedbandit;
  Options options;
  return run_command_line(argc, argv, "", [&](Command program) { add_options(program, options); });
}
