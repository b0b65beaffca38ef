@0xad29d33234983bd9;
# The first exchange on the link between a node and the coordinator. By then TLS has shown each
# end the other's key. A proof is an HMAC, keyed with the join secret, of the TLS session.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

struct JoinRequest {
  proof @0 :Text;  # Left out by a node that has no join token.
}

struct Admission {
  proof @0 :Text;     # Given only to a node whose own proof was right.
  refusal @1 :UInt16;  # An HTTP status, or 0 if the node is let in.
  message @2 :Text;
}
