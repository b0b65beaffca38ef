#include "cli/admin/admin_client.h"

#include <format>
#include <utility>

#include "cli/admin/reply.h"
#include "cli/terminal/table.h"
#include "common/net/local_servers.h"
#include "common/net/router.h"
#include "common/net/secrets.h"

namespace fedbandit {
namespace {

// None if it cannot be read now. Only the server can say whether the call needs one.
std::string token_of(const LocalServer& server) {
  try {
    return is_pipe(server.token_file) ? "" : tokens_in(load_secret(server.token_file)).front();
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

void AdminClient::add_flags(Command command) {
  command.option("--at", at_, "ADDR", "The --http address of a node or of the coordinator")
      .from_environment()
      .required();
  client_.add_to(command);
}

HttpClient AdminClient::connect() const {
  Address address = Address::parse(at_);
  ClientSettings settings = client_.settings();
  if (const std::optional<LocalServer> own = find_local_server(address)) {
    if (settings.token.empty()) settings.token = token_of(*own);
    // The record proves who listens there, and the certificate may be only for names that others
    // use.
    if (!settings.tls.enabled && settings.tls.ca_file.empty())
      settings.tls = {.enabled = own->tls, .verify = false};
    settings.tls.host = std::exchange(address, own->address).host;
  }
  return {std::move(address), std::move(settings)};
}

std::string AdminClient::send(const HttpCall& call) const {
  HttpResult result = connect().send(call);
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
