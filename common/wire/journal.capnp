@0xf6a1d83b20c7e495;
# The records of a node's journal.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

using import "decision.capnp".Decision;
using import "request.capnp".Feedback;
using import "request.capnp".Request;

struct Record {
  model @0 :Text;
  serial @1 :UInt64;   # Counts the model's decisions on this node.
  uptimeMs @2 :Int64;  # The node's own clock, which stands still while it is down.
  wallMs @3 :Int64;

  union {
    decided :group {
      request @4 :Request;   # With its id, whoever chose it.
      actionSet @5 :UInt64;       # Names the model's own actions, if the request used them.
      decision @6 :Decision;
      windowMs @7 :Int64;
      deferred @8 :Bool;     # Nothing is learnt from it until it is activated.
    }
    settled @9 :Feedback;
    activated @10 :Void;
  }
}
