#include "service/history.h"

#include <unistd.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <filesystem>

#include "storage/rocks_store.h"

namespace fedbandit {
namespace {

using namespace std::chrono_literals;

constexpr WallTime kStart{std::chrono::years(50)};

class Recorder {
 public:
  ~Recorder() {
    store.reset();
    std::filesystem::remove_all(folder);
  }

  void record(Duration at, std::uint64_t decisions, bool started_over = false,
              const std::string& model = "m") {
    WriteBatch batch;
    history.record(
        model, {kStart + at, kStart + at - 1s, started_over, decisions, std::to_string(decisions)},
        batch);
    writes += batch.changes().size();
    store->write(batch);
  }

  std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("fedbandit-history-" + std::to_string(::getpid()));
  std::unique_ptr<Store> store = open_rocks_store(folder);
  History history{*store};
  std::size_t writes = 0;
};

}  // namespace

TEST_CASE_METHOD(Recorder, "a long history is bounded, dense of late, and the same on disk") {
  constexpr int kSeconds = 3000;
  constexpr int kRestoredAt = 1000;
  for (int second = 0; second <= kSeconds; ++second) record(second * 1s, second % kRestoredAt);

  const auto samples = history.samples("m");
  REQUIRE(samples.size() == History::kMostSamples);
  CHECK(samples.front().time == kStart);
  for (std::size_t i = 1; i < samples.size(); ++i) {
    const Duration gap = samples[i].time - samples[i - 1].time;
    const Duration age = samples.back().time - samples[i].time;
    CHECK(gap <= (samples[i].era == samples[i - 1].era ? 1s + age / 15 : 1s));
  }
  CHECK(std::ranges::equal(samples, History(*store).samples("m"), [](auto& a, auto& b) {
    return a.time == b.time && a.era == b.era && a.figures == b.figures;
  }));
}

TEST_CASE_METHOD(Recorder, "a quiet time costs no write, and reads as flat") {
  record(0s, 5);
  record(60s, 5);
  CHECK(writes == 1);

  record(3600s, 9);
  const auto samples = history.samples("m");
  REQUIRE(samples.size() == 3);
  CHECK(samples[1].time == kStart + 3599s);
  CHECK(samples[1].decisions == 5);
}

TEST_CASE_METHOD(Recorder, "a restore starts an era even if the counts rise") {
  record(0s, 5);
  record(1s, 900, true);
  CHECK(history.samples("m").back().era == 1);
}

TEST_CASE_METHOD(Recorder, "a clock that is set back loses no sample") {
  record(100s, 1);
  record(0s, 2);
  const History reloaded(*store);
  REQUIRE(reloaded.samples("m").size() == 2);
  CHECK(reloaded.samples("m").back().decisions == 2);
}

TEST_CASE_METHOD(Recorder, "forgetting a model spares one with a longer name") {
  record(0s, 1);
  record(0s, 1, false, "mm");
  WriteBatch batch;
  history.forget("m", batch);
  store->write(batch);
  CHECK(History(*store).models() == std::vector<std::string>{"mm"});
}

}  // namespace fedbandit
