#include "cli/admin/client_flags.h"

namespace fedbandit {

void ClientFlags::add_to(Command command) {
  command
      .option("--token-file", token_file_, "FILE", "The token, for a port that is not on loopback")
      .from_environment();
  command.toggle("--tls", settings_.tls, "Connect over TLS").from_environment();
  command
      .option("--tls-ca", settings_.ca_file, "FILE", "Connect over TLS, trusting this certificate")
      .from_environment();
}

ClientSettings ClientFlags::settings() const {
  ClientSettings settings = settings_;
  if (!token_file_.empty()) settings.token = load_secret(token_file_);
  return settings;
}

}  // namespace fedbandit
