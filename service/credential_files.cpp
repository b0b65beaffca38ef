#include "service/credential_files.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <format>

#include "common/base/time_text.h"
#include "common/net/secrets.h"

namespace fedbandit {

CredentialFiles::CredentialFiles(Paths paths, bool trusts_loopback)
    : paths_(std::move(paths)),
      credentials_(std::make_shared<Credentials>(Credentials{.trusts_loopback = trusts_loopback})) {
  use_tokens(tokens_in(load_or_create_secret(paths_.client_token)),
             tokens_in(load_or_create_secret(paths_.admin_token)));
  credentials_->tls = TlsContext::for_port(paths_.tls);
}

std::optional<WallTime> CredentialFiles::certificate_expiry() const {
  return credentials_->tls.transform(&TlsContext::expires_at);
}

void CredentialFiles::reload_tokens() {
  const auto reload = [](const std::filesystem::path& file,
                         const std::vector<std::string>& present) {
    return is_pipe(file) ? present : tokens_in(load_secret(file));
  };
  use_tokens(reload(paths_.client_token, credentials_->client_tokens),
             reload(paths_.admin_token, credentials_->admin_tokens));
}

void CredentialFiles::use_tokens(std::vector<std::string> client, std::vector<std::string> admin) {
  if (std::ranges::find_first_of(client, admin) != client.end()) {
    throw Error(std::format("the client and admin tokens must differ, but {} and {} share one",
                            quote(paths_.client_token.string()),
                            quote(paths_.admin_token.string())));
  }
  credentials_->client_tokens = std::move(client);
  credentials_->admin_tokens = std::move(admin);
}

void CredentialFiles::reload_certificate() {
  if (is_pipe(paths_.tls.certificate) || is_pipe(paths_.tls.key)) return;
  credentials_->tls = TlsContext::for_port(paths_.tls);
}

void CredentialFiles::warn_of_expiry(WallTime now) const {
  // Automatic renewals come earlier than this. deploy/prometheus/alerts.yml has the same figure.
  constexpr auto kNotice = std::chrono::days(14);
  const std::optional<WallTime> expiry = certificate_expiry();
  if (!expiry || *expiry - now > kNotice) return;
  spdlog::warn("the certificate in {} {} at {}; replace it and send this process SIGHUP",
               quote(paths_.tls.certificate), *expiry > now ? "expires" : "expired",
               time_text(*expiry));
}

}  // namespace fedbandit
