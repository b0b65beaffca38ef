#include "node/decide_routes.h"

#include <memory>

#include "common/base/time_text.h"
#include "common/json/json_writer.h"
#include "common/json/request_parser.h"

namespace fedbandit {
namespace {

class DecideRoutes {
 public:
  DecideRoutes(Dispatcher& dispatcher, const NodeSettings& settings)
      : dispatcher_(dispatcher), node_name_(settings.name), parser_(settings.limits) {}

  void handle(Call::Kind kind, const HttpRequest& request, const Respond& respond) {
    Call& call = dispatcher_.reserve(1, request.body.size()).front();
    call.begin(kind, request.parameter("model"));
    if (kind == Call::Kind::decide) {
      parser_.parse_decide(request.body, call.request);
    } else {
      parser_.parse_reward(request.body, call.request.id, call.feedback);
    }
    dispatcher_.enqueue([this, respond](std::span<const Call> served) {
      if (served.front().refusal) return respond(*served.front().refusal);
      dispatcher_.release(served, [respond, body = answer(served.front())](const auto& fault) {
        fault ? respond(*fault) : respond.json(body);
      });
    });
  }

 private:
  std::string answer(const Call& call) {
    if (call.kind != Call::Kind::decide) {
      return call.duplicate ? R"({"status":"duplicate"})" : R"({"status":"applied"})";
    }
    if (call.expires_at != expiry_) expiry_text_ = time_text(expiry_ = call.expires_at);
    constexpr std::size_t kUsualBytes = 200;
    std::string body;
    body.reserve(kUsualBytes);
    JsonWriter json(body);
    json.begin_object().field("id", call.request.id).field("action", call.action());
    json.field("probability", call.decision.probability).field("node", node_name_);
    json.field("expires_at", expiry_text_).end_object();
    return body;
  }

  Dispatcher& dispatcher_;
  std::string node_name_;
  RequestParser parser_;
  // Under load, many answers in a row share a millisecond.
  WallTime expiry_;
  std::string expiry_text_;
};

}  // namespace

void add_decide_routes(Router& router, Dispatcher& dispatcher, const NodeSettings& settings) {
  const auto routes = std::make_shared<DecideRoutes>(dispatcher, settings);
  const auto handler = [routes](Call::Kind kind) {
    return [routes, kind](HttpRequest& request, const Respond& respond) {
      routes->handle(kind, request, respond);
    };
  };
  router.add({"POST", "/v1/models/{model}/decide", Role::client, handler(Call::Kind::decide)});
  router.add({"POST", "/v1/models/{model}/reward", Role::client, handler(Call::Kind::reward)});
}

}  // namespace fedbandit
