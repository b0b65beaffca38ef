#include "service/status_routes.h"

#include <absl/strings/numbers.h>

#include "common/base/time_text.h"
#include "common/base/version.h"
#include "service/model_report.h"

namespace fedbandit {
namespace {

std::optional<Refusal> not_ready(const Server& server, const Reporter& reporter) {
  if (auto fault = server.committer.fault()) return fault;
  if (auto reason = reporter.not_ready()) return Refusal{Code::unavailable, std::move(*reason)};
  return std::nullopt;
}

std::string describe_process(const Server& server, const ModelHost& host,
                             const Reporter& reporter) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().field("role", server.role).field("version", version());
  json.field("time", time_text(Now::read().wall));
  const auto problem = not_ready(server, reporter);
  json.field("ready", !problem);
  if (problem) json.field("problem", problem->message);
  if (const auto expiry = server.credentials.certificate_expiry()) {
    json.field("certificate_expires_at", time_text(*expiry));
  }
  json.key("models").begin_array();
  for (const auto& [name, local] : host.models()) json.value(name);
  json.end_array();
  reporter.describe(json);
  json.end_object();
  return body;
}

std::size_t most_experts(const HttpRequest& request) {
  std::size_t most = SIZE_MAX;
  const auto text = request.query("experts");
  if (text && !absl::SimpleAtoi(*text, &most)) {
    throw Error("experts: " + quote(*text) + " is not a count; give one, or none to list all");
  }
  return most;
}

}  // namespace

void add_status_routes(Router& router, const Server& server, const ModelHost& host,
                       const Reporter& reporter) {
  router.add({"GET", "/healthz", Role::open,
              [](HttpRequest&, const Respond& respond) { respond.json(R"({"status":"alive"})"); }});
  router.add({"GET", "/readyz", Role::open, [&](HttpRequest&, const Respond& respond) {
                const auto problem = not_ready(server, reporter);
                problem ? respond(*problem) : respond.json(R"({"status":"ready"})");
              }});
  router.add({"GET", "/v1/status", Role::client, [&](HttpRequest&, const Respond& respond) {
                respond.json(describe_process(server, host, reporter));
              }});
  router.add({"GET", "/v1/models/{model}", Role::client,
              [&](HttpRequest& request, const Respond& respond) {
                const LocalModel& local = host.models().at(request.parameter("model"));
                respond.json(model_report(*local.model, most_experts(request)));
              }});
}

}  // namespace fedbandit
