#include "service/openapi.h"

#include <absl/strings/ascii.h>
#include <simdjson.h>

#include <map>
#include <memory>

#include "common/base/version.h"
#include "common/json/json_values.h"
#include "common/json/json_writer.h"
#include "service/embedded.h"

namespace fedbandit {
namespace {

void copy_fields(JsonWriter& json, JsonObject object) {
  for (const auto [name, value] : object) json.key(name).raw(simdjson::minify(value));
}

void write_operation(JsonWriter& json, const Route& route, JsonObject paths) {
  const std::string method = absl::AsciiStrToLower(route.method);
  json.key(method).begin_object();
  JsonObject described;
  if (paths[route.pattern][method].get(described) == simdjson::SUCCESS)
    copy_fields(json, described);
  if (route.role != Role::open) {
    json.key("security")
        .raw(route.role == Role::admin ? R"([{"adminToken":[]}])"
                                       : R"([{"clientToken":[]},{"adminToken":[]}])");
  }
  json.end_object();
}

std::string describe_routes(const Router& router) {
  std::map<std::string_view, std::vector<const Route*>> by_pattern;
  for (const Route& route : router.routes()) by_pattern[route.pattern].push_back(&route);

  JsonParser parser;
  const JsonObject source = parser.parse_object(embedded_file("openapi.json").value());
  std::string document;
  JsonWriter json(document);
  json.begin_object().field("openapi", source["openapi"].get_string().value());
  copy_fields(json.key("info").begin_object(), source["info"]);
  json.field("version", version()).end_object();
  json.key("paths").begin_object();
  for (const auto& [pattern, routes] : by_pattern) {
    json.key(pattern).begin_object();
    for (const Route* route : routes) write_operation(json, *route, source["paths"]);
    json.end_object();
  }
  json.end_object();
  json.key("components").raw(simdjson::minify(source["components"].value())).end_object();
  return document;
}

}  // namespace

Router with_openapi(Router router) {
  // The document lists its own route too, so it is written after that is added.
  const auto document = std::make_shared<std::string>();
  router.add({"GET", "/openapi.json", Role::open,
              [document](HttpRequest&, const Respond& respond) { respond.json(*document); }});
  *document = describe_routes(router);
  return router;
}

}  // namespace fedbandit
