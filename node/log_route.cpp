#include "node/log_route.h"

#include <absl/time/time.h>
#include <spdlog/spdlog.h>

#include <format>
#include <memory>

#include "node/durable.h"
#include "node/log_formats.h"

namespace fedbandit {
namespace {

WallTime parse_log_time(const std::string& text, std::string_view field) {
  absl::Time time;
  if (absl::Duration ago; absl::ParseDuration(text, &ago) && ago > absl::ZeroDuration()) {
    time = absl::FromChrono(Now::read().wall) - ago;
  } else if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr) &&
             !absl::ParseTime("%E4Y-%m-%d", text, &time, nullptr)) {
    throw Error(std::format(
        "{}: {} is not a time; write 2027-01-02T09:30:00Z, 2027-01-02, or 90m for that long ago",
        field, quote(text)));
  }
  return WallTime(Duration(absl::ToUnixMillis(time)));
}

LogFilter read_log_filter(const HttpRequest& request, const Node& node) {
  LogFilter filter{.model = request.query("model")};
  // A model that was removed keeps its joiner.
  if (filter.model && !node.joiners().contains(*filter.model)) throw no_such_model(*filter.model);
  if (const auto from = request.query("from")) filter.from = parse_log_time(*from, "from");
  if (const auto to = request.query("to")) filter.to = parse_log_time(*to, "to");
  if (filter.from > filter.to) throw Error("from: it is later than `to`; swap them");
  return filter;
}

BodySource log_source(const HttpRequest& request, const Store& store, const Node& node) {
  const std::string format = request.query("format").value_or("jsonl");
  if (format != "jsonl" && format != "dsjson") {
    throw Error("format: " + quote(format) + " is unknown; use jsonl or dsjson");
  }
  const auto append = format == "jsonl" ? append_jsonl : append_dsjson;
  const auto join =
      std::make_shared<LogJoin>(store, node.log(), read_log_filter(request, node), node.uptime());
  return [join, append](std::string& piece) {
    if (join->step([&](const JoinedDecision& joined) { append(joined, piece); })) return true;
    if (join->missed_bytes() > 0) {
      spdlog::warn(
          "an export lacks {} bytes of the journal that limits.log_bytes dropped meanwhile",
          join->missed_bytes());
    }
    return false;
  };
}

}  // namespace

void add_log_route(Router& router, Server& server, Node& node) {
  router.add({"GET", "/v1/log", Role::admin, [&](HttpRequest& request, const Respond& respond) {
                commit_node(node, server.committer);
                const HttpResponse response{.content_type = "application/x-ndjson",
                                            .source = log_source(request, *server.store, node)};
                server.committer.after(Durability::written, [respond, response](const auto& fault) {
                  fault ? respond(*fault) : respond(response);
                });
              }});
}

}  // namespace fedbandit
