#include "storage/spool.h"

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "tests/support/memory_spool_file.h"

namespace fedbandit {
namespace {

struct SpoolRig {
  static constexpr std::uint64_t kRun = 7;

  // A run's first records go to the store, with its name.
  SpoolRig() {
    spool.recover(0, 0);
    spool.offer("first", 0);
    spool.offer("", kStart);
  }

  std::string recovered(std::uint64_t position, std::uint64_t run = kRun) {
    return Spool(file, kRun + 1).recover(run, position);
  }

  static constexpr std::uint64_t kStart = 5;
  MemorySpoolFile file;
  Spool spool{file, kRun};
};

TEST_CASE_METHOD(SpoolRig, "a spool returns the records that follow on from the store") {
  spool.offer("one", kStart);
  spool.offer("two", kStart);
  CHECK(spool.complete());
  CHECK(recovered(kStart) == "onetwo");
  CHECK(recovered(kStart + 3) == "two");
  CHECK(recovered(0).empty());
  CHECK(recovered(kStart, kRun - 1).empty());
}

TEST_CASE_METHOD(SpoolRig, "a spool returns nothing beyond a damaged or missing record") {
  spool.offer("one", kStart);
  SECTION("damaged") {
    spool.offer("two", kStart);
    file.bytes.back() ^= 1;
  }
  SECTION("refused by a full disk") {
    file.full = true;
    spool.offer("two", kStart);
    file.full = false;
    CHECK_FALSE(spool.complete());
  }
  SECTION("left out") {
    spool.break_off();
    spool.offer("two", kStart);
    CHECK_FALSE(spool.complete());
  }
  spool.offer("three", kStart);
  CHECK(recovered(kStart) == "one");
  spool.offer("", kStart + 6);
  CHECK(spool.complete());
}

TEST_CASE_METHOD(SpoolRig, "a spool overwrites only what the store has") {
  const std::string record(file.capacity() / 3, 'x');
  spool.offer(record, kStart);
  spool.offer(record, kStart);
  const bool caught_up = GENERATE(false, true);
  const std::uint64_t stored = caught_up ? kStart + record.size() : kStart;
  spool.offer(record, stored);
  CHECK(spool.complete() == caught_up);
  CHECK(recovered(stored) == record + record);
}

}  // namespace
}  // namespace fedbandit
