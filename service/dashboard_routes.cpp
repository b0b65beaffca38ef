#include "service/dashboard_routes.h"

#include "common/base/time_text.h"
#include "common/json/json_writer.h"
#include "service/embedded.h"

namespace fedbandit {
namespace {

// Only the program's own files may run, and no text can be turned into markup.
constexpr const char* kContentPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string_view content_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".svg")) return "image/svg+xml";
  return "text/plain; charset=utf-8";
}

HttpResponse file_response(std::string_view name) {
  const auto text = embedded_file(name);
  if (!text) throw Error(Code::not_found, "the dashboard at / has no file " + quote(name));
  return {.body = std::string(*text),
          .content_type = content_type_of(name),
          .headers = {{"Content-Security-Policy", kContentPolicy},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Referrer-Policy", "same-origin"},
                      {"Cache-Control", "no-cache"}}};
}

std::string history_report(std::span<const Sample> samples) {
  std::string body;
  JsonWriter json(body);
  json.begin_object().key("samples").begin_array();
  for (const Sample& sample : samples) {
    json.begin_object().field("at", time_text(sample.time)).field("era", sample.era);
    json.key("figures").raw(sample.figures).end_object();
  }
  json.end_array().end_object();
  return body;
}

}  // namespace

void add_dashboard_routes(Router& router, const ModelHost& host, const History& history) {
  router.add({"GET", "/", Role::open,
              [](HttpRequest&, const Respond& respond) { respond(file_response("index.html")); }});
  router.add(
      {"GET", "/dashboard/{file}", Role::open, [](HttpRequest& request, const Respond& respond) {
         respond(file_response(request.parameter("file")));
       }});
  router.add({"GET", "/v1/models/{model}/history", Role::client,
              [&](HttpRequest& request, const Respond& respond) {
                const LocalModel& local = host.models().at(request.parameter("model"));
                respond.json(history_report(history.samples(local.definition()->name())));
              }});
}

}  // namespace fedbandit
