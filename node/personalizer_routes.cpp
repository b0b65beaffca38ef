#include "node/personalizer_routes.h"

#include <algorithm>
#include <memory>
#include <numeric>
#include <tuple>

#include "common/json/json_writer.h"
#include "common/json/rank_parser.h"

namespace fedbandit {
namespace {

// That API has three codes. Our own goes in `innerError`.
HttpResponse personalizer_error(const Refusal& refusal) {
  HttpResponse response{.status = static_cast<int>(refusal.code)};
  const char* code = response.status >= 500 ? "InternalServerError" : "BadRequest";
  if (refusal.code == Code::not_found || refusal.code == Code::gone) code = "ResourceNotFound";
  JsonWriter json(response.body);
  json.begin_object().key("error").begin_object();
  json.field("code", code).field("message", refusal.message);
  json.key("innerError").begin_object().field("code", name_of(refusal.code));
  json.end_object().end_object().end_object();
  return response;
}

Refusal no_multi_slot() {
  return {Code::unsupported, "multi-slot ranking is not served; call rank once for each slot"};
}

// The newest clients name no version in the path, so their "multislot" stands where one would.
void check_api_version(const HttpRequest& request) {
  for (const auto& [name, value] : request.parameters) {
    if (name != "version" || value.starts_with("v1.")) continue;
    if (value == "multislot") throw Error(no_multi_slot().code, no_multi_slot().message);
    throw Error(Code::not_found, quote(value) + " is not a version of this API; use v1.0");
  }
}

std::string_view or_default(std::string_view model) { return model.empty() ? "default" : model; }

class PersonalizerRoutes {
 public:
  PersonalizerRoutes(Dispatcher& dispatcher, const Node& node, const Config& config)
      : dispatcher_(dispatcher),
        node_(node),
        own_model_(config.personalizer_model),
        parser_(config.limits) {}

  void handle(Call::Kind kind, const HttpRequest& request, const Respond& respond) {
    check_api_version(request);
    Call& call = dispatcher_.reserve(1, request.body.size()).front();
    call.begin(kind, kind == Call::Kind::decide ? model() : model_of(request.parameter("eventId")));
    RankExtras extras;
    if (kind == Call::Kind::decide) {
      extras = parser_.parse_rank(request.body, call.request);
      call.deferred = extras.deferred;
    } else {
      call.request.id = request.parameter("eventId");
      if (kind == Call::Kind::reward) parser_.parse_reward(request.body, call.feedback);
    }
    dispatcher_.enqueue([this, respond, excluded = std::move(extras.excluded)](auto served) {
      if (served.front().refusal) return respond(*served.front().refusal);
      dispatcher_.release(served, [respond, response = answer(served.front(), excluded)](
                                      const auto& fault) mutable {
        fault ? respond(*fault) : respond(std::move(response));
      });
    });
  }

 private:
  [[nodiscard]] std::string_view model() const {
    return own_model_.empty() ? or_default(node_.replica().sync_state().personalizer_model)
                              : own_model_;
  }

  // The event may have been ranked before the coordinator's setting arrived, or changed.
  [[nodiscard]] std::string_view model_of(std::string_view event) const {
    const auto holds_event = [&](std::string_view name) {
      const auto joiner = node_.joiners().find(name);
      return joiner != node_.joiners().end() && joiner->second.pending().find(event).has_value();
    };
    const std::string_view former =
        or_default(node_.replica().sync_state().former_personalizer_model);
    const bool moved =
        own_model_.empty() && former != model() && !holds_event(model()) && holds_event(former);
    return moved ? former : model();
  }

  HttpResponse answer(const Call& call, std::span<const std::string> excluded) {
    if (call.kind != Call::Kind::decide) return {.status = 204};
    constexpr std::size_t kUsualBytesEach = 64;
    HttpResponse response{.status = 201};
    response.body.reserve(kUsualBytesEach * (call.query.action_count() + 2));
    JsonWriter json(response.body);
    const auto write_entry = [&](const std::string& id, float probability) {
      json.begin_object().field("id", id).field("probability", probability).end_object();
    };
    json.begin_object().key("ranking").begin_array();
    for (const ActionIndex action : ranking(call.decision)) {
      write_entry(call.query.action(action).id, call.decision.probabilities[action]);
    }
    for (const std::string& id : excluded) {
      // A repeated eventId gets its first answer, whatever it excludes now.
      if (!call.query.find_action(hash(id))) write_entry(id, 0);
    }
    json.end_array().field("eventId", call.request.id).field("rewardActionId", call.action());
    json.end_object();
    return response;
  }

  // The chosen action, and then the likeliest first.
  std::span<const ActionIndex> ranking(const Decision& decision) {
    order_.resize(decision.probabilities.size());
    std::ranges::iota(order_, ActionIndex{0});
    std::ranges::sort(order_, {}, [&](ActionIndex action) {
      return std::tuple(action != decision.action, -decision.probabilities[action], action);
    });
    return order_;
  }

  Dispatcher& dispatcher_;
  const Node& node_;
  std::string own_model_;
  RankParser parser_;
  std::vector<ActionIndex> order_;
};

}  // namespace

void add_personalizer_routes(Router& router, Dispatcher& dispatcher, const Node& node,
                             const Config& config) {
  const auto add = [&](std::string pattern, HttpHandler handler) {
    router.add({.method = "POST",
                .pattern = std::move(pattern),
                .role = Role::client,
                .handler = std::move(handler),
                .error_shape = personalizer_error,
                .token_header = "Ocp-Apim-Subscription-Key"});
  };
  const auto routes = std::make_shared<PersonalizerRoutes>(dispatcher, node, config);
  const auto serve = [routes](Call::Kind kind) {
    return [routes, kind](HttpRequest& request, const Respond& respond) {
      routes->handle(kind, request, respond);
    };
  };
  for (const std::string root : {"/personalizer/{version}", "/personalizer"}) {
    add(root + "/rank", serve(Call::Kind::decide));
    add(root + "/events/{eventId}/reward", serve(Call::Kind::reward));
    add(root + "/events/{eventId}/activate", serve(Call::Kind::activate));
  }
  add("/personalizer/{version}/multislot/rank",
      [](HttpRequest&, const Respond& respond) { respond(no_multi_slot()); });
}

}  // namespace fedbandit
