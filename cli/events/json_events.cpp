#include <simdjson.h>

#include <array>

#include "cli/events/csv_rows.h"
#include "cli/events/event_formats.h"
#include "common/json/request_parser.h"

namespace fedbandit {
namespace {

constexpr std::array<std::string_view, 2> kEventFields{"rewards", "site"};

class JsonEvents : public LineEvents {
 public:
  JsonEvents(LineReader lines, const Limits& limits)
      : lines_(std::move(lines)), requests_(limits) {}

  bool next(Event& event) override {
    while (const std::optional<std::string_view> line = lines_.next()) {
      const std::string_view text = trimmed(*line);
      if (text.empty()) continue;
      event.line = lines_.number();
      try {
        read(parser_.parse_object(text), event);
      } catch (const Error& error) {
        throw error_at(event.line, text == "{" ? "put each event on one line, as `jq -c .` does"
                                               : error.what());
      }
      return true;
    }
    return false;
  }

 private:
  [[nodiscard]] const LineReader& lines() const override { return lines_; }

  void read(JsonObject object, Event& event) {
    event.kind = Event::Kind::unrewarded;
    event.site.clear();
    bool reports = false;
    bool asks = false;
    for (const auto [name, value] : object) {
      reports = reports || name == "reward" || name == "cancel";
      asks = asks || name == "context" || name == "actions";
      if (value.is_null()) continue;
      if (name == "rewards") {
        read_action_values(value, "rewards", event.rewards);
        event.kind = Event::Kind::rewarded;
      } else if (name == "site") {
        read_name(value, "site", event.site);
      }
    }
    if (event.kind == Event::Kind::unrewarded) event.rewards.clear();
    if (reports && !asks) {
      event.kind = Event::Kind::feedback;
      RequestParser::read_reward(object, event.request.id, event.feedback);
    } else {
      requests_.read_decide(object, kEventFields, event.request);
    }
  }

  LineReader lines_;
  JsonParser parser_;
  RequestParser requests_;
};

}  // namespace

std::unique_ptr<EventSource> json_events(LineReader lines, const Limits& limits) {
  return std::make_unique<JsonEvents>(std::move(lines), limits);
}

}  // namespace fedbandit
