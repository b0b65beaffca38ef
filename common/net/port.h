#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/time.h"
#include "common/config/limits.h"
#include "common/net/address.h"
#include "common/net/guard.h"

namespace fedbandit {

// Whether a port opened there can be reached from this machine only. Resolves a name.
bool is_loopback(const Address& address);
// The IP addresses of a name, each with the port. None if it cannot be resolved.
std::vector<Address> resolve(const Address& address);

// How a port for clients is opened. At `limits.connections`, a newcomer takes the place of the
// connection that has been quiet for longest, among those not waiting for an answer.
struct PortSettings {
  Address address;
  std::shared_ptr<const Credentials> credentials = std::make_shared<Credentials>();
  Limits limits;
  // How long a peer may stall in the middle of a request, or leave its answers unread.
  Duration patience = std::chrono::seconds{30};
};

// How a client reaches such a port.
struct ClientSettings {
  std::string token;
  ClientTls tls;
  Duration patience = std::chrono::seconds{60};  // The longest silence while an answer is owed.
};

}  // namespace fedbandit
