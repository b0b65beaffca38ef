#include "cli/commands/server_flags.h"

namespace fedbandit {

void add_server_flags(Command command, ServerOptions& options, const std::string& listen_help) {
  const auto add = [&](const char* name, std::string& target, const char* placeholder,
                       const std::string& help) {
    return command.option(name, target, placeholder, help).from_environment();
  };
  add("--data", options.data, "DIR", "Where everything is stored");
  add("--listen", options.listen, "ADDR", listen_help);
  add("--http", options.http, "ADDR", "Where to serve HTTP");
  add("--config", options.config, "FILE", "Settings and models, in TOML");
  add("--join-token-file", options.join_token_file, "FILE",
      "Lets a node enrol (default: DIR/join-token)");
  add("--client-token-file", options.client_token_file, "FILE",
      "Lets a client in (default: DIR/client-token, asked for only off loopback)");
  add("--admin-token-file", options.admin_token_file, "FILE",
      "Lets an operator in (default: DIR/admin-token)");
  add("--tls-cert", options.tls.certificate, "FILE",
      "Serve clients over TLS with this certificate");
  add("--tls-key", options.tls.key, "FILE", "The certificate's private key");
  add("--log-format", options.log_format, "FORMAT", "How to write logs").one_of({"text", "json"});
}

}  // namespace fedbandit
