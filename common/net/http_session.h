#pragma once

#include <cstdint>
#include <optional>

#include "common/net/http_parser.h"
#include "common/net/router.h"
#include "common/net/session.h"

namespace fedbandit {

// What the sessions of one port share. They are closed before it is destroyed.
struct HttpSite {
  Router router;
  Guard guard;
  Limits limits;
  std::string own_name;
};

class HttpSession final : public Session {
 public:
  HttpSession(EventLoop& loop, std::unique_ptr<Socket> socket, const HttpSite& site)
      : Session(loop, std::move(socket)), site_(site) {}

  // Whether the request of that number is still to be answered. Only then may the next three be
  // used.
  [[nodiscard]] bool awaits(std::uint64_t request) const;
  void answer(HttpResponse response);
  void answer_json(std::string_view body);
  void refuse(const Refusal& refusal);

  [[nodiscard]] bool owes_answer() const override { return phase_ == Phase::handling; }

 private:
  enum class Phase : std::uint8_t { head, body, skipping, handling, streaming };

  void serve() override;
  [[nodiscard]] bool can_take_input() const override;
  [[nodiscard]] bool is_mid_request() const override { return parser_.has_begun(); }
  [[nodiscard]] bool is_answering() const override { return phase_ >= Phase::handling; }
  void on_closed(const std::string& reason) override;

  // Each returns whether it finished its part of the request.
  bool read_request();
  bool read_head();
  bool read_body();

  [[nodiscard]] std::optional<Refusal> vet_head();
  [[nodiscard]] std::optional<Refusal> vet_length(std::uint64_t bytes) const;
  void handle();
  void write_head(const HttpResponse& response, std::size_t body_bytes);
  void write_body(std::string_view body);
  void stream_piece();
  void end_response();
  void begin_next_request();

  const HttpSite& site_;
  HttpParser parser_{HttpParser::Kind::requests};
  Phase phase_ = Phase::head;
  const Route* route_ = nullptr;
  HttpRequest request_;
  std::uint64_t number_ = 0;  // Of the request being read or answered.
  BodySource source_;
  bool serving_ = false;
};

}  // namespace fedbandit
