#pragma once

#include <memory>

#include "cli/events/event_source.h"
#include "cli/events/line_reader.h"

namespace fedbandit {

// What the formats share: each is read from lines.
class LineEvents : public EventSource {
 public:
  [[nodiscard]] bool may_wait() const final { return lines().may_wait(); }
  [[nodiscard]] std::optional<double> progress() const final { return lines().progress(); }
  [[nodiscard]] Error error_at(std::uint64_t line, std::string_view message) const final {
    return lines().error_at(line, message);
  }

 private:
  [[nodiscard]] virtual const LineReader& lines() const = 0;
};

std::unique_ptr<EventSource> csv_events(LineReader lines, const EventFile& file,
                                        const Limits& limits);
std::unique_ptr<EventSource> json_events(LineReader lines, const Limits& limits);

}  // namespace fedbandit
