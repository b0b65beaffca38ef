#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <future>
#include <thread>

#include "common/base/files.h"
#include "common/wire/journal.capnp.h"
#include "storage/checkpoint_store.h"
#include "storage/committer.h"
#include "storage/compression.h"
#include "storage/journal.h"
#include "storage/rocks_store.h"
#include "tests/storage/frail_disk.h"
#include "tests/support/memory_store.h"

namespace fedbandit {
namespace {

namespace fs = std::filesystem;
using Catch::Matchers::ContainsSubstring;

WriteBatch numbered(std::uint64_t number) {
  WriteBatch batch;
  batch.put(ColumnFamily::journal, number_key(number), std::string(1000, 'x'));
  batch.put(ColumnFamily::state, "last", number_key(number));
  return batch;
}

// How many numbered batches the store holds, which must be whole and without a gap.
std::uint64_t batches_in(const Store& store) {
  std::uint64_t count = 0;
  store.scan(ColumnFamily::journal, "", [&](std::string_view key, std::string_view) {
    if (key_number(key) != count) return false;
    ++count;
    return true;
  });
  if (count != 0) REQUIRE(store.get(ColumnFamily::state, "last") == number_key(count - 1));
  return count;
}

Disk::Fault wait_for(Committer& committer, Durability durability) {
  const auto outcome = std::make_shared<std::promise<Disk::Fault>>();
  committer.after(durability, [outcome](const Disk::Fault& fault) { outcome->set_value(fault); });
  return outcome->get_future().get();
}

struct Machine {
  Machine() {
    std::string pattern = fs::temp_directory_path() / "fedbandit-XXXXXX";
    folder = ::mkdtemp(pattern.data());
    open();
  }
  ~Machine() {
    close();
    fs::remove_all(folder);
  }

  void open() {
    store = open_rocks_store(folder, env.get());
    committer = std::make_unique<Committer>(*store, [](const auto& task) { task(); });
  }
  void close() {
    committer.reset();
    store.reset();
  }
  void cut_power() {
    disk->powered = false;
    close();
    disk->drop_unsynced_bytes();
  }

  void commit(std::uint64_t first, std::uint64_t end, Durability durability) const {
    for (; first < end; ++first) committer->submit(numbered(first));
    REQUIRE_FALSE(wait_for(*committer, durability));
  }

  [[nodiscard]] fs::path largest_file(std::string_view extension) const {
    fs::path largest;
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() != extension) continue;
      if (largest.empty() || entry.file_size() > fs::file_size(largest)) largest = entry.path();
    }
    return largest;
  }

  std::shared_ptr<FrailDisk> disk = std::make_shared<FrailDisk>();
  std::unique_ptr<rocksdb::Env> env = rocksdb::NewCompositeEnv(disk);
  fs::path folder;
  std::unique_ptr<Store> store;
  std::unique_ptr<Committer> committer;
};

void flip_middle_byte(const fs::path& file) {
  std::string bytes = read_file(file, fs::file_size(file) + 1, "");
  bytes[bytes.size() / 2] ^= 1;
  write_file(file, bytes);
}

TEST_CASE_METHOD(Machine, "a power cut takes what was only written, and nothing synced") {
  for (std::uint64_t synced = 0; synced < 60; synced += 20) {
    commit(synced, synced + 20, Durability::synced);
    commit(synced + 20, synced + 25, Durability::written);
    cut_power();
    open();
    CHECK(batches_in(*store) == synced + 20);
  }
}

TEST_CASE_METHOD(Machine, "a full disk refuses, then catches up without a gap") {
  commit(0, 10, Durability::synced);
  if (GENERATE(false, true)) {  // The write that fails is then the first of its run.
    close();
    open();
  }
  disk->full = true;
  committer->submit(numbered(10));
  const Disk::Fault fault = wait_for(*committer, Durability::synced);
  REQUIRE(fault);
  CHECK(fault->code == Code::unavailable);

  const bool space_returns = GENERATE(true, false);
  if (space_returns) {
    disk->full = false;
    while (committer->fault()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    commit(11, 20, Durability::synced);
  }
  cut_power();
  disk->full = false;
  open();
  CHECK(batches_in(*store) == (space_returns ? 20 : 10));
}

TEST_CASE_METHOD(Machine, "a damaged log is refused, but a torn last write is not") {
  for (std::uint64_t i = 0; i < 100; ++i) commit(i, i + 1, Durability::synced);
  cut_power();
  const fs::path log = largest_file(".log");
  SECTION("damaged") {
    flip_middle_byte(log);
    CHECK_THROWS_WITH(open(),
                      ContainsSubstring(folder.string()) && ContainsSubstring("is damaged"));
  }
  SECTION("torn") {
    fs::resize_file(log, fs::file_size(log) - 10);
    open();
    CHECK(batches_in(*store) == 99);
  }
}

TEST_CASE_METHOD(Machine, "a damaged or missing table is refused by name") {
  commit(0, 100, Durability::synced);
  close();
  const fs::path table = largest_file(".sst");
  if (GENERATE(true, false)) {
    flip_middle_byte(table);
  } else {
    fs::remove(table);
  }
  const auto read_all = [this] {
    open();
    batches_in(*store);
  };
  CHECK_THROWS_WITH(read_all(),
                    ContainsSubstring("is damaged") && ContainsSubstring(table.stem().string()));
}

TEST_CASE_METHOD(Machine, "a store that has lost its index does not pass for an empty one") {
  commit(0, 10, Durability::synced);
  close();
  fs::remove(folder / "CURRENT");
  CHECK_THROWS_WITH(open(), ContainsSubstring("is damaged"));
}

TEST_CASE("compressed bytes come back whole, and cut ones are refused") {
  const std::string plain = GENERATE(std::string(), std::string("x"), std::string(100'000, 'x'));
  std::string room;
  const std::string packed(compress(plain, room));
  CHECK(decompress(packed, room) == plain);
  CHECK_THROWS_WITH(decompress(packed.substr(0, packed.size() - 1), room),
                    ContainsSubstring("damaged"));
}

TEST_CASE("a store of a newer format or another role is refused by name") {
  MemoryStore store;
  check_format(store, "node");
  CHECK_NOTHROW(check_format(store, "node"));
  CHECK_THROWS_WITH(check_format(store, "coordinator"), ContainsSubstring("its own --data"));
  WriteBatch batch;
  batch.put(ColumnFamily::state, "format", "node format 99");
  store.write(batch);
  CHECK_THROWS_WITH(check_format(store, "node"),
                    ContainsSubstring("node format 99") && ContainsSubstring("newer"));
}

TEST_CASE("a journal with a chunk missing is refused") {
  MemoryStore store;
  Journal journal(store);
  std::vector<std::uint64_t> positions;
  for (int chunk = 0; chunk < 3; ++chunk) {
    positions.push_back(journal.append<wire::Record>([](auto record) { record.setSerial(1); }));
    WriteBatch batch;
    journal.flush(batch, 0);
    store.write(batch);
  }
  const auto scan = [&] { return Journal(store).scan(0, [](auto, auto) { return true; }); };
  CHECK(scan() == journal.end());
  WriteBatch batch;
  batch.erase(ColumnFamily::journal, number_key(positions[GENERATE(0, 1)]));
  store.write(batch);
  CHECK_THROWS_WITH(scan(), ContainsSubstring("the journal is damaged"));
}

Checkpoint sample_checkpoint(std::string name, CheckpointKind kind = CheckpointKind::named) {
  const ModelSource source{"model", "", {{"bank", std::make_shared<std::string>(10'000, 'w')}}};
  return {{.name = std::move(name), .kind = kind},
          {{source, {{"section", {.blocks = {{{"block", 2}, {1, 2}}}}}}}}};
}

TEST_CASE("a checkpoint file with any byte changed, or cut anywhere, is refused") {
  Checkpoint checkpoint = sample_checkpoint("small");
  checkpoint.models[0].source.files.clear();
  const std::string file = encode_checkpoint(checkpoint);
  CHECK(decode_checkpoint(file).info.name == "small");
  for (std::size_t i = 0; i < file.size(); ++i) {
    std::string changed = file;
    changed[i] ^= 4;
    CHECK_THROWS_WITH(decode_checkpoint(changed), ContainsSubstring("checkpoint"));
    CHECK_THROWS_WITH(decode_checkpoint(file.substr(0, i)), ContainsSubstring("checkpoint"));
  }
}

TEST_CASE("periodic checkpoints are pruned, named ones stay, and a file is kept once") {
  MemoryStore store;
  const auto add = [&](Checkpoint checkpoint) {
    WriteBatch batch;
    CheckpointStore(store, 2).add(std::move(checkpoint), batch);
    store.write(batch);
  };
  add(sample_checkpoint("kept"));
  for (const char* name : {"a", "b", "c"}) add(sample_checkpoint(name, CheckpointKind::periodic));
  CHECK_THROWS_WITH(add(sample_checkpoint("kept")), ContainsSubstring("already"));
  CHECK(store.bytes(ColumnFamily::archive) < 20'000);

  CheckpointStore checkpoints(store, 2);
  CHECK_FALSE(checkpoints.contains("a"));
  for (const char* name : {"kept", "b", "c"}) {
    CHECK(checkpoints.read(name).models[0].source.files.at("bank")->size() == 10'000);
    WriteBatch batch;
    checkpoints.remove(name, batch);
    store.write(batch);
  }
  CHECK(store.bytes(ColumnFamily::archive) == 0);
}

}  // namespace
}  // namespace fedbandit
