#include "common/net/tls.h"

#include <openssl/err.h>
#include <openssl/hmac.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <ctime>
#include <format>

#include "common/base/error.h"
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

// OpenSSL would look for them in the folder in which the program was built.
void trust_system_authorities(SSL_CTX& context) {
  // Where the families of Debian, Red Hat, SUSE and Alpine keep them.
  constexpr std::array kBundles{"/etc/ssl/certs/ca-certificates.crt",
                                "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
                                "/etc/ssl/cert.pem"};
  const auto load = [&](const char* file) { return SSL_CTX_load_verify_file(&context, file) == 1; };
  if (const char* file = std::getenv("SSL_CERT_FILE")) {
    check_openssl(load(file), "read certificates from SSL_CERT_FILE");
  } else {
    std::ignore = std::ranges::any_of(kBundles, load);
    ERR_clear_error();
  }
  const char* folder = std::getenv("SSL_CERT_DIR");
  check_openssl(
      SSL_CTX_load_verify_dir(&context, folder != nullptr ? folder : "/etc/ssl/certs") == 1,
      "load the system's authorities");
}

WallTime expiry_of(const X509* certificate) {
  std::tm time{};
  check_openssl(ASN1_TIME_to_tm(X509_get0_notAfter(certificate), &time) == 1,
                "read a certificate's dates");
  return WallTime(std::chrono::seconds(timegm(&time)));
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

std::optional<TlsContext> TlsContext::for_client(const ClientTls& settings) {
  if (!settings.enabled && settings.ca_file.empty()) return std::nullopt;
  TlsContext tls{TLS1_2_VERSION};
  SSL_CTX* context = tls.context_.get();
  if (!settings.verify) return tls;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (settings.ca_file.empty()) {
    trust_system_authorities(*context);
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

WallTime TlsContext::expires_at() const {
  WallTime earliest = expiry_of(SSL_CTX_get0_certificate(context_.get()));
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context_.get(), static_cast<void*>(&chain));
  for (int i = 0; i < sk_X509_num(chain); ++i) {
    earliest = std::min(earliest, expiry_of(sk_X509_value(chain, i)));
  }
  return earliest;
}

std::string peer_fingerprint(const ssl_st& session) {
  const EVP_PKEY* key = X509_get0_pubkey(SSL_get0_peer_certificate(&session));
  check_openssl(key != nullptr, "read the peer's key");
  return fingerprint_of(*key);
}

std::string certificate_fault(const ssl_st& session) {
  if (SSL_get_verify_mode(&session) == SSL_VERIFY_NONE) return "";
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
