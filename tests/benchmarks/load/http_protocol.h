#pragma once

#include <simdjson.h>

#include <charconv>
#include <format>

#include "tests/benchmarks/load/protocol.h"
#include "tests/support/request_json.h"

namespace fedbandit {

// What the two JSON APIs share: keep-alive requests, and responses of a stated length.
class HttpProtocol : public Protocol {
 public:
  std::size_t reply_size(std::string_view input) final {
    const std::size_t head = input.find(kEndOfHead);
    if (head == std::string_view::npos) return 0;
    std::size_t size = 0;
    if (const std::size_t field = input.substr(0, head).find(kLength);
        field != std::string_view::npos) {
      std::from_chars(&input[field + kLength.size()], input.end(), size);
    }
    size += head + kEndOfHead.size();
    return size <= input.size() ? size : 0;
  }

  void check_acknowledgement(std::string_view reply) final {
    if (!reply.starts_with("HTTP/1.1 2")) throw Error("the server answered " + std::string(reply));
  }

 protected:
  static std::string post(std::string_view target, std::string_view body) {
    return std::format(
        "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json{}{}{}{}", target,
        kLength, body.size(), kEndOfHead, body);
  }

  simdjson::dom::object body_of(std::string_view reply) {
    check_acknowledgement(reply);
    reply.remove_prefix(reply.find(kEndOfHead) + kEndOfHead.size());
    return parser_.parse(reply.data(), reply.size());
  }

 private:
  static constexpr std::string_view kEndOfHead = "\r\n\r\n";
  static constexpr std::string_view kLength = "\r\nContent-Length: ";

  simdjson::dom::parser parser_;
};

class NativeProtocol final : public HttpProtocol {
 public:
  std::string decide_message(const Request& request, const std::string& model) override {
    std::string body;
    JsonWriter json(body);
    write_request_fields(json.begin_object(), request);
    json.end_object();
    return post("/v1/models/" + model + "/decide", body);
  }

  double append_reward(const Question& question, std::string_view reply,
                       std::string& out) override {
    const simdjson::dom::object decision = body_of(reply);
    const std::string_view id = decision["id"];
    const double reward = question.event.reward_of(decision["action"]);
    std::string body;
    JsonWriter(body).begin_object().field("id", id).field("reward", reward).end_object();
    out += post("/v1/models/" + question.model + "/reward", body);
    return reward;
  }
};

class PersonalizerProtocol final : public HttpProtocol {
 public:
  std::string decide_message(const Request& request, const std::string& /*model*/) override {
    std::string body;
    JsonWriter json(body);
    write_features(json.begin_object().key("contextFeatures").begin_array(), request.context);
    json.end_array().key("actions").begin_array();
    for (const Action& action : request.actions) {
      json.begin_object().field("id", action.id).key("features").begin_array();
      write_features(json, action.features);
      json.end_array().end_object();
    }
    json.end_array().end_object();
    return post("/personalizer/v1.0/rank", body);
  }

  double append_reward(const Question& question, std::string_view reply,
                       std::string& out) override {
    const simdjson::dom::object decision = body_of(reply);
    const std::string_view id = decision["eventId"];
    const double reward = question.event.reward_of(decision["rewardActionId"]);
    out += post(std::format("/personalizer/v1.0/events/{}/reward", id),
                std::format(R"({{"value":{}}})", reward));
    return reward;
  }
};

}  // namespace fedbandit
