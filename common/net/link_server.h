#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/config/limits.h"
#include "common/net/address.h"
#include "common/net/event_loop.h"
#include "common/net/frame.h"
#include "common/net/identity.h"

namespace fedbandit {

struct LinkPeer {
  std::string fingerprint;         // Of a key that the peer has proved to hold.
  bool knows_join_secret = false;  // The one that was current when it connected.
  Address address;
};

// Sends one whole frame, which is copied. Call it once, now or later, on the loop's thread. It is
// harmless after the node has left.
using LinkReply = std::function<void(std::string_view frame)>;

struct LinkServerSettings {
  Address address;
  Identity identity;
  std::string join_secret;
  Limits limits;
  // Asked once for each connection. The node is told a refusal.
  std::function<std::optional<Refusal>(const LinkPeer&)> admit;
  // Only for admitted peers. `request` is valid during the call. An exception closes the link.
  std::function<void(const LinkPeer&, Frame request, LinkReply reply)> on_request;
};

// The coordinator's end of the link: one reply for each request, over TLS 1.3.
class LinkServer {
 public:
  // Listens at once, or throws Error.
  LinkServer(EventLoop& loop, LinkServerSettings settings);
  ~LinkServer();

  // With the real port.
  [[nodiscard]] Address address() const;
  [[nodiscard]] std::size_t connections() const;
  // Affects only the connections to come.
  void set_join_secret(std::string secret);
  // Takes no more requests on that key's connections and closes them, so `admit` is asked again.
  void disconnect(std::string_view fingerprint);
  // Stops accepting, delivers the replies that are owed, then calls `done`.
  void drain(Task done);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fedbandit
