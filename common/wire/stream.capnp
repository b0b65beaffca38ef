@0xe83a5f10c6b94d77;
# The stream protocol. A client writes Calls in Cap'n Proto's standard unpacked framing, without
# waiting, and reads one Answer for each, in the same order.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

using import "request.capnp".Feedback;
using import "request.capnp".Request;

struct Call {
  model @0 :Text;  # "default" if left out.
  union {
    hello @1 :Hello;  # Must come first where the port needs a token.
    decide @2 :Request;
    reward @3 :Reward;
  }
}

struct Hello {
  token @0 :Text;
}

struct Reward {
  id @0 :Text;
  feedback @1 :Feedback;
}

struct Answer {
  union {
    error @0 :Problem;
    welcome @1 :Welcome;
    decided @2 :Decided;
    applied @3 :Void;
    duplicate @4 :Void;
  }
}

struct Welcome {
  # Describes the model that the Call named.
  node @0 :Text;
  fullFeedback @1 :Bool;
  actions @2 :List(Text);
}

struct Decided {
  id @0 :Text;
  action @1 :Text;
  probability @2 :Float64;
  expiresAt @3 :Int64;  # Milliseconds since 1970, UTC.
}

struct Problem {
  status @0 :UInt16;  # As in HTTP.
  message @1 :Text;
}
