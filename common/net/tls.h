#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/time.h"
#include "common/net/identity.h"

struct ssl_ctx_st;
struct ssl_st;

namespace fedbandit {

// PEM files. With neither, a port speaks without TLS.
struct TlsFiles {
  std::string certificate;
  std::string key;
};

struct ClientTls {
  bool enabled = false;
  std::string ca_file;  // Implies `enabled`. Without it, the system's authorities are trusted.
  std::string host;     // That the certificate must be for, if it is not the address's.
  bool verify = true;   // False only where something else has proved who the server is.
};

class TlsContext {
 public:
  // These two give nothing if the settings ask for no TLS. All three throw Error.
  static std::optional<TlsContext> for_port(const TlsFiles& files);
  static std::optional<TlsContext> for_client(const ClientTls& settings);
  // Either end of the link. The peer must prove that it holds a key, and any key will do: the
  // caller judges peer_fingerprint().
  static TlsContext for_link(const Identity& identity);

  // The caller owns the session. A client names the host that the certificate must be for.
  [[nodiscard]] ssl_st* new_session(const std::string& host = {}) const;
  // When the first certificate of a port's chain runs out.
  [[nodiscard]] WallTime expires_at() const;

 private:
  explicit TlsContext(int oldest_version);

  std::shared_ptr<ssl_ctx_st> context_;
};

std::string peer_fingerprint(const ssl_st& session);
// Why the peer's certificate was rejected. Empty if it was not.
std::string certificate_fault(const ssl_st& session);

enum class LinkEnd : std::uint8_t { node, coordinator };

// Shows that `prover` knows `secret`. It is worthless in any other session, or from the other end.
std::string prove_secret(ssl_st& session, LinkEnd prover, std::string_view secret);

}  // namespace fedbandit
