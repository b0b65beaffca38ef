#include "service/status_routes.h"

#include "common/base/version.h"
#include "service/model_report.h"

namespace fedbandit {
namespace {

std::optional<Refusal> not_ready(const Server& server, const Host& host) {
  if (auto fault = server.committer.fault()) return fault;
  if (auto reason = host.not_ready()) return Refusal{Code::unavailable, std::move(*reason)};
  return std::nullopt;
}

std::string describe_process(const Server& server, const Host& host) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().field("role", server.role).field("version", version());
  const auto problem = not_ready(server, host);
  json.field("ready", !problem);
  if (problem) json.field("problem", problem->message);
  json.key("models").begin_array();
  for (const auto& [name, local] : host.models()) json.value(name);
  json.end_array();
  host.describe(json);
  json.end_object();
  return body;
}

}  // namespace

void add_status_routes(Router& router, const Server& server, const Host& host) {
  router.add({"GET", "/healthz", Role::open,
              [](HttpRequest&, const Respond& respond) { respond.json(R"({"status":"alive"})"); }});
  router.add({"GET", "/readyz", Role::open, [&](HttpRequest&, const Respond& respond) {
                const auto problem = not_ready(server, host);
                problem ? respond(*problem) : respond.json(R"({"status":"ready"})");
              }});
  router.add({"GET", "/v1/status", Role::client, [&](HttpRequest&, const Respond& respond) {
                respond.json(describe_process(server, host));
              }});
  router.add({"GET", "/v1/models/{model}", Role::client,
              [&](HttpRequest& request, const Respond& respond) {
                respond.json(model_report(*host.models().at(request.parameter("model")).model));
              }});
}

}  // namespace fedbandit
