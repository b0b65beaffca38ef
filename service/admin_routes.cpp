#include "service/admin_routes.h"

#include <algorithm>

#include "common/base/time_text.h"
#include "common/json/json_writer.h"
#include "learner/config/model_reader.h"

namespace fedbandit {
namespace {

void write_texts(JsonWriter& json, std::string_view name, const std::vector<std::string>& texts) {
  json.key(name).begin_array();
  for (const std::string& text : texts) json.value(text);
  json.end_array();
}

void write_info(JsonWriter& json, const CheckpointInfo& info) {
  json.begin_object().field("name", info.name).field("kind", name_of(info.kind));
  json.field("created_at", time_text(info.created)).field("rewards", info.rewards);
  write_texts(json, "models", info.models);
  write_texts(json, "lacks", info.lacks);
  json.end_object();
}

HttpResponse created(const CheckpointInfo& info) {
  HttpResponse response{.status = 201};
  JsonWriter json(response.body);
  write_info(json, info);
  return response;
}

HttpResponse reported(const ChangeReport& report) {
  HttpResponse response;
  JsonWriter json(response.body);
  write_texts(json.begin_object(), "changes", report.lines);
  json.field("drops_learning", report.drops_learning);
  if (!report.saved_as.empty()) json.field("saved_as", report.saved_as);
  json.end_object();
  return response;
}

std::string list_checkpoints(const CheckpointManager& checkpoints, const OneModel& model) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().key("checkpoints").begin_array();
  for (const CheckpointInfo& info : checkpoints.list()) {
    if (!model || std::ranges::contains(info.models, *model)) write_info(json, info);
  }
  json.end_array().end_object();
  return body;
}

// Definitions travel as a checkpoint with nothing learnt, which carries their files too.
std::vector<Definition> read_definitions(std::string_view body) {
  std::vector<Definition> definitions;
  for (const auto& part : decode_checkpoint(body).models)
    definitions.push_back(parse_model(part.source));
  return definitions;
}

WallTime now() { return Now::read().wall; }

}  // namespace

HttpHandler durably(Server& server, std::function<HttpResponse(HttpRequest&)> change) {
  return [&server, change = std::move(change)](HttpRequest& request, const Respond& respond) {
    if (const auto fault = server.committer.fault()) return respond(*fault);
    server.committer.after(Durability::synced,
                           [respond, response = change(request)](const Committer::Fault& fault) {
                             fault ? respond(*fault) : respond(response);
                           });
  };
}

void add_admin_routes(Router& router, Server& server, CheckpointManager& checkpoints,
                      ModelAdmin& admin) {
  router.add(
      {"GET", "/v1/checkpoints", Role::client, [&](HttpRequest& request, const Respond& respond) {
         respond.json(list_checkpoints(checkpoints, request.query("model")));
       }});
  router.add({"POST", "/v1/checkpoints", Role::admin,
              durably(server,
                      [&](HttpRequest& request) {
                        return created(checkpoints.import_file(request.body, request.query("name"),
                                                               request.query("model")));
                      }),
              BodyLimit::upload_bytes});
  router.add(
      {"PUT", "/v1/checkpoints/{name}", Role::admin, durably(server, [&](HttpRequest& request) {
         return created(
             checkpoints.create(request.parameter("name"), request.query("model"), now()));
       })});
  router.add({"GET", "/v1/checkpoints/{name}", Role::admin,
              [&](HttpRequest& request, const Respond& respond) {
                respond(HttpResponse{.body = checkpoints.export_file(request.parameter("name"),
                                                                     request.query("model")),
                                     .content_type = "application/octet-stream"});
              }});
  router.add(
      {"DELETE", "/v1/checkpoints/{name}", Role::admin, durably(server, [&](HttpRequest& request) {
         checkpoints.remove(request.parameter("name"));
         return HttpResponse{.body = R"({"status":"deleted"})"};
       })});
  router.add({"POST", "/v1/checkpoints/{name}/restore", Role::admin,
              durably(server, [&](HttpRequest& request) {
                return reported(
                    admin.restore(request.parameter("name"), request.query("model"), now()));
              })});
  router.add({"PUT", "/v1/models", Role::admin,
              durably(server,
                      [&](HttpRequest& request) {
                        const bool dry_run = request.query("dry_run").value_or("false") != "false";
                        return reported(
                            admin.apply(read_definitions(request.body), dry_run, now()));
                      }),
              BodyLimit::upload_bytes});
}

}  // namespace fedbandit
