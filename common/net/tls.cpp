#include "common/net/tls.h"

#include <openssl/hmac.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <array>
#include <format>

#include "common/net/openssl.h"

namespace fedbandit {
namespace {

using Certificate = Owned<X509, X509_free>;

// TLS carries a key only inside a certificate. Nobody reads this one's names or dates.
Certificate wrap_in_certificate(EVP_PKEY& key) {
  Certificate certificate{X509_new()};
  check_openssl(certificate && X509_gmtime_adj(X509_getm_notBefore(certificate.get()), 0) &&
                    X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 0) &&
                    X509_set_pubkey(certificate.get(), &key) &&
                    X509_sign(certificate.get(), &key, nullptr),
                "make a certificate");
  return certificate;
}

}  // namespace

TlsContext::TlsContext(int oldest_version) : context_(SSL_CTX_new(TLS_method()), SSL_CTX_free) {
  check_openssl(context_ && SSL_CTX_set_min_proto_version(context_.get(), oldest_version),
                "set up TLS");
}

std::optional<TlsContext> TlsContext::for_port(const TlsFiles& files) {
  if (files.certificate.empty() && files.key.empty()) return std::nullopt;
  if (files.certificate.empty() || files.key.empty()) {
    throw Error("TLS needs both --tls-cert and --tls-key");
  }
  TlsContext tls{TLS1_2_VERSION};
  SSL_CTX* context = tls.context_.get();
  check_openssl(SSL_CTX_use_certificate_chain_file(context, files.certificate.c_str()) == 1,
                std::format("use {} as a PEM certificate", quote(files.certificate)));
  check_openssl(SSL_CTX_use_PrivateKey_file(context, files.key.c_str(), SSL_FILETYPE_PEM) == 1 &&
                    SSL_CTX_check_private_key(context) == 1,
                std::format("use {} as the certificate's PEM key", quote(files.key)));
  return tls;
}

std::optional<TlsContext> TlsContext::for_client(const ClientSettings& settings) {
  if (!settings.tls && settings.ca_file.empty()) return std::nullopt;
  TlsContext tls{TLS1_2_VERSION};
  SSL_CTX* context = tls.context_.get();
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (settings.ca_file.empty()) {
    check_openssl(SSL_CTX_set_default_verify_paths(context), "load the system's authorities");
  } else {
    check_openssl(SSL_CTX_load_verify_file(context, settings.ca_file.c_str()),
                  std::format("read certificates from {}", quote(settings.ca_file)));
  }
  return tls;
}

TlsContext TlsContext::for_link(const Identity& identity) {
  TlsContext tls{TLS1_3_VERSION};
  SSL_CTX* context = tls.context_.get();
  const Key key = parse_private_key(identity.private_key);
  check_openssl(key && SSL_CTX_use_certificate(context, wrap_in_certificate(*key).get()) &&
                    SSL_CTX_use_PrivateKey(context, key.get()),
                "use this process's key");
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  SSL_CTX_set_cert_verify_callback(context, [](X509_STORE_CTX*, void*) { return 1; }, nullptr);
  SSL_CTX_set_num_tickets(context, 0);  // Every connection proves its key afresh.
  return tls;
}

ssl_st* TlsContext::new_session(const std::string& host) const {
  Owned<SSL, SSL_free> session{SSL_new(context_.get())};
  check_openssl(session != nullptr, "start a TLS session");
  if (!host.empty() &&
      !X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session.get()), host.c_str())) {
    check_openssl(SSL_set1_host(session.get(), host.c_str()) &&
                      SSL_set_tlsext_host_name(session.get(), host.c_str()),
                  std::format("use {} as a TLS host name", quote(host)));
  }
  return session.release();
}

std::string peer_fingerprint(const ssl_st& session) {
  const EVP_PKEY* key = X509_get0_pubkey(SSL_get0_peer_certificate(&session));
  check_openssl(key != nullptr, "read the peer's key");
  return fingerprint_of(*key);
}

std::string certificate_fault(const ssl_st& session) {
  const long result = SSL_get_verify_result(&session);
  return result == X509_V_OK ? "" : X509_verify_cert_error_string(result);
}

std::string prove_secret(ssl_st& session, LinkEnd prover, std::string_view secret) {
  const std::string_view label = prover == LinkEnd::node ? "EXPERIMENTAL fedbandit node"
                                                         : "EXPERIMENTAL fedbandit coordinator";
  std::array<unsigned char, SHA256_DIGEST_LENGTH> binding{};
  std::array<unsigned char, SHA256_DIGEST_LENGTH> proof{};
  check_openssl(SSL_export_keying_material(&session, binding.data(), binding.size(), label.data(),
                                           label.size(), nullptr, 0, 0) == 1 &&
                    HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
                         binding.data(), binding.size(), proof.data(), nullptr),
                "prove the join secret");
  return hexadecimal(proof);
}

}  // namespace fedbandit
