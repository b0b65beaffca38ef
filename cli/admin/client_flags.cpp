#include "cli/admin/client_flags.h"

#include "common/net/secrets.h"

namespace fedbandit {

void ClientFlags::add_to(Command command) {
  command.option("--token-file", token_file_, "FILE", "The token, where the server asks for one")
      .from_environment();
  command.toggle("--tls", settings_.tls.enabled, "Connect over TLS").from_environment();
  command
      .option("--tls-ca", settings_.tls.ca_file, "FILE",
              "Connect over TLS, trusting this certificate")
      .from_environment();
}

ClientSettings ClientFlags::settings() const {
  ClientSettings settings = settings_;
  if (!token_file_.empty()) settings.token = tokens_in(load_secret(token_file_)).front();
  return settings;
}

}  // namespace fedbandit
