@0xd6c8019d646fa408;
# The dashboard's history, as a server keeps it on disk.

$import "/capnp/c++.capnp".namespace("fedbandit::wire");

struct Sample {
  model @0 :Text;
  timeMs @1 :Int64;
  era @2 :UInt64;
  decisions @3 :UInt64;
  figures @4 :Text;
}
