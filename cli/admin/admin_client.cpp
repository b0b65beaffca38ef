#include "cli/admin/admin_client.h"

#include <format>

#include "cli/admin/reply.h"
#include "cli/terminal/table.h"
#include "common/net/router.h"

namespace fedbandit {

void AdminClient::add_flags(Command command) {
  command.option("--at", at_, "ADDR", "The --http address of a node or of the coordinator")
      .from_environment()
      .required();
  client_.add_to(command);
}

std::string AdminClient::send(const HttpCall& call) const {
  HttpResult result = HttpClient(Address::parse(at_), client_.settings()).send(call);
  if (result.ok()) return std::move(result.body);
  if (!result.body.starts_with(R"({"error")")) {
    throw Error(std::format("{} answered with status {}; is it fedbandit's --http address?", at_,
                            result.status));
  }
  throw Error(static_cast<Code>(result.status),
              printable(Reply(result.body)["error"]["message"].text()));
}

std::string query_string(std::initializer_list<std::pair<const char*, std::string>> pairs) {
  std::string query;
  for (const auto& [name, value] : pairs) {
    if (value.empty()) continue;
    query += std::format("{}{}={}", query.empty() ? '?' : '&', name, percent_encode(value));
  }
  return query;
}

}  // namespace fedbandit
