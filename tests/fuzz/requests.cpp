// JSON requests and event files. The first byte says which.

#include <sys/mman.h>

#include "cli/events/event_source.h"
#include "common/base/files.h"
#include "common/json/request_parser.h"
#include "tests/fuzz/fuzzer.h"

namespace fedbandit::fuzz {
namespace {

void read_events(std::string_view text) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("events", 0));
  write_file(path, text);
  const auto source = open_events({.path = path, .label = "label"});
  for (Event event; source->next(event);) event.request.context.check();
}

}  // namespace

std::vector<std::string> seeds() {
  return {R"(d{"id":"x","context":{"hour":9,"user":{"os":"ios","new":true},"v":[0.1,null]},
              "actions":["a",{"id":"b","features":{"price":3.5}}],
              "advice":{"ranker":"a","editor":{"a":0.25,"b":0.75}}})",
          R"(r{"id":"x","reward":1})",
          R"(r{"id":"x","rewards":{"a":0.5},"cancel":false})",
          "fx,colour,label\n1.5,red,a\nNA,\"dark, blue\",b\n",
          "f\xef\xbb\xbfTitle\r\nx;y;label\r\n1,5;1.000,25;a\r\n\r\n-2e3;5%;b\r\n",
          R"(f{"context":{"x":1},"actions":["a"],"rewards":{"a":1},"site":"paris"})"};
}

void consume(std::string_view input) {
  const std::string_view body = input.substr(1);
  if (input[0] == 'f') return read_events(body);
  static RequestParser parser;
  Request request = plain_request();
  Feedback feedback{.reward = 1};
  input[0] == 'r' ? parser.parse_reward(body, request.id, feedback)
                  : parser.parse_decide(body, request);
  LocalStatistics statistics;
  Model model(definitions().front(), statistics);
  exercise(model, request, feedback);
  exercise(model, request, feedback);
  check(cluster_view(statistics));
}

}  // namespace fedbandit::fuzz
