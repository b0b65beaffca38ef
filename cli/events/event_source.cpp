#include "cli/events/event_source.h"

#include "cli/events/event_formats.h"

namespace fedbandit {

double Event::reward_of(std::string_view action) const {
  for (const ActionValue& entry : rewards) {
    if (entry.action == action) return entry.value;
  }
  return 0;
}

void add_event_file_options(Command command, EventFile& file) {
  command
      .option("file", file.path, "FILE", "CSV or JSON Lines, gzipped or not; - is standard input")
      .required();
  command.option("--label", file.label, "COLUMN", "The CSV column that holds the right action");
  command
      .option("--decimal", file.decimal, "MARK", "The decimal mark, where a CSV leaves it in doubt")
      .one_of({"point", "comma"});
}

std::unique_ptr<EventSource> open_events(const EventFile& file, const Limits& limits) {
  LineReader lines(file.path, limits.request_bytes);
  const std::string_view text = lines.unread();
  const std::size_t first = text.find_first_not_of(" \t\r\n\xef\xbb\xbf");
  if (first == std::string_view::npos || text[first] == '{') {
    return json_events(std::move(lines), limits);
  }
  const std::size_t second = text.find_first_not_of(" \t\r\n", first + 1);
  if (text[first] == '[' && (second == std::string_view::npos || text[second] == '{')) {
    throw lines.error_at(1,
                         "this is one JSON array; put each event on a line, as `jq -c .[]` does");
  }
  if (const std::size_t end = text.find('\n', first); text.substr(end + 1).starts_with("{\"")) {
    throw lines.error_at(1, "JSON Lines can have no title or comment; remove this line");
  }
  return csv_events(std::move(lines), file, limits);
}

}  // namespace fedbandit
