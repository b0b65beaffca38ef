@0xb1d7c0a94e5f3a21;
# Requests and feedback, as the stream protocol carries them and the journal stores them.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

struct Features {
  numberNames @0 :Data;       # UTF-8 names, each followed by a NUL byte.
  widths @1 :List(UInt32);    # How many numbers each name has. Leave it out if each has one.
  numbers @2 :List(Float64);  # NaN is a missing value.
  categories @3 :Data;        # Name, NUL, value, NUL, and so on.
}

struct Action {
  id @0 :Text;
  features @1 :Features;
}

struct ActionValue {
  action @0 :Text;
  value @1 :Float64;
}

struct Suggestion {
  expert @0 :Text;
  shares @1 :List(ActionValue);
}

struct Request {
  id @0 :Text;  # Leave it out for the node to choose one.
  context @1 :Features;
  actions @2 :List(Action);
  advice @3 :List(Suggestion);
}

struct Feedback {
  union {
    missing @0 :Void;  # Refused, so that a forgotten field is never learnt as a reward of 0.
    reward @1 :Float64;
    rewards @2 :List(ActionValue);  # For a model with `full_feedback`.
    cancel @3 :Void;                # The action was never shown.
  }
}
