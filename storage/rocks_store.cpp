#include "storage/rocks_store.h"

#include <rocksdb/convenience.h>
#include <rocksdb/db.h>
#include <rocksdb/rate_limiter.h>
#include <rocksdb/table.h>

#include <atomic>
#include <format>
#include <utility>

#include "common/base/error.h"
#include "storage/compression.h"

namespace fedbandit {
namespace {

constexpr std::size_t kMegabyte = 1 << 20;

// RocksDB's own log file aborts the process when it is written to twice on a full disk. Its faults
// reach us as statuses anyway.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::FATAL_LEVEL) {}
  using Logger::Logv;
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

rocksdb::DBOptions database_options(rocksdb::Env* env) {
  rocksdb::DBOptions options;
  if (env != nullptr) options.env = env;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  // The default mode stops quietly at a damaged record, and drops the synced ones after it.
  options.wal_recovery_mode = rocksdb::WALRecoveryMode::kTolerateCorruptedTailRecords;
  options.track_and_verify_wals_in_manifest = true;
  options.max_total_wal_size = 128 * kMegabyte;
  options.allow_fallocate = false;
  options.max_open_files = 256;
  options.max_manifest_file_size = 16 * kMegabyte;
  // Tables are written in short bursts, so that a flush holds no core for milliseconds.
  constexpr std::int64_t kBytesPerSecond = 256 * kMegabyte;
  constexpr std::int64_t kMicrosecondsPerBurst = 500;
  options.rate_limiter.reset(
      rocksdb::NewGenericRateLimiter(kBytesPerSecond, kMicrosecondsPerBurst));
  options.writable_file_max_buffer_size = kMegabyte / 8;
  options.info_log = std::make_shared<SilentLogger>();
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  return options;
}

std::vector<rocksdb::ColumnFamilyDescriptor> column_families() {
  rocksdb::ColumnFamilyOptions options;
  options.write_buffer_size = 8 * kMegabyte;
  options.max_write_buffer_number = 3;
  options.compression = rocksdb::kNoCompression;  // Mostly floats, which do not compress.
  rocksdb::BlockBasedTableOptions table;
  table.block_size = std::size_t{32} << 10;
  table.checksum = rocksdb::kXXH3;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));

  // Journal files never overlap, so they move down a level without being rewritten. They should
  // do so at once, because only files below level 0 can be dropped whole.
  rocksdb::ColumnFamilyOptions journal = options;
  journal.level0_file_num_compaction_trigger = 1;
  // In the order of ColumnFamily.
  return {{rocksdb::kDefaultColumnFamilyName, options}, {"journal", journal}, {"archive", options}};
}

// Records repeat their names and actions, and shrink to about a quarter. RocksDB would compress
// them only after its log had checksummed and written them whole.
bool is_compressed(ColumnFamily family) { return family == ColumnFamily::journal; }

std::string after_prefix(std::string prefix) {
  ++prefix.back();  // Prefixes end in '/'.
  return prefix;
}

class RocksStore final : public Store {
 public:
  RocksStore(const std::filesystem::path& folder, rocksdb::Env* env) {
    const rocksdb::Status status =
        rocksdb::DB::Open(database_options(env), folder, column_families(), &handles_, &db_);
    if (status.ok()) return;
    const std::string detail = status.ToString();
    const char* cause = "cannot be opened";
    if (status.IsCorruption()) cause = "is damaged; move it away, or put back a copy";
    if (detail.contains("/LOCK") && detail.contains("lock")) {
      cause = "is in use by another process; give each process its own --data";
    }
    throw Error(Code::unavailable, std::format("{} {} ({})", folder.string(), cause, detail));
  }

  ~RocksStore() override {
    // Damage at the end of a log looks like a write that a power cut tore, and is passed over. In
    // a table it cannot be mistaken, so a clean stop leaves nothing in the log.
    if (!faulted_) db_->Flush({}, handles_).PermitUncheckedError();
    for (auto* handle : handles_) db_->DestroyColumnFamilyHandle(handle).PermitUncheckedError();
  }

  void write(const WriteBatch& batch) override {
    constexpr std::size_t kOverheadPerChange = 32;
    rocksdb::WriteBatch changes(batch.bytes() + kOverheadPerChange * batch.changes().size());
    const WriteBatch::Change* release = nullptr;
    for (const auto& change : batch.changes()) {
      auto* family = handle(change.family);
      switch (change.kind) {
        case WriteBatch::Kind::put:
          require(changes.Put(
              family, change.key,
              is_compressed(change.family) ? compress(*change.value, compressed_) : *change.value));
          break;
        case WriteBatch::Kind::erase:
          require(changes.Delete(family, change.key));
          break;
        case WriteBatch::Kind::erase_prefix:
          require(changes.DeleteRange(family, change.key, after_prefix(change.key)));
          break;
        case WriteBatch::Kind::release_before:
          release = &change;
          break;
      }
    }
    resume_after_fault();
    require(db_->Write({}, &changes));
    if (release != nullptr) drop_files_before(*release);
  }

  void sync() override {
    resume_after_fault();
    require(db_->SyncWAL());
  }

  [[nodiscard]] std::optional<std::string> get(ColumnFamily family,
                                               std::string_view key) const override {
    std::string value;
    const rocksdb::Status status = db_->Get({}, handle(family), key, &value);
    if (status.IsNotFound()) return std::nullopt;
    require(status);
    std::string room;
    return is_compressed(family) ? std::string(decompress(value, room)) : value;
  }

  void scan(ColumnFamily family, std::string_view from, const Visit& visit) const override {
    const std::unique_ptr<rocksdb::Iterator> cursor(db_->NewIterator({}, handle(family)));
    cursor->SeekForPrev(from);
    if (!cursor->Valid() && cursor->status().ok()) cursor->Seek(from);
    for (std::string room; cursor->Valid(); cursor->Next()) {
      const std::string_view value = cursor->value().ToStringView();
      if (!visit(cursor->key().ToStringView(),
                 is_compressed(family) ? decompress(value, room) : value))
        break;
    }
    require(cursor->status());
  }

 private:
  [[nodiscard]] rocksdb::ColumnFamilyHandle* handle(ColumnFamily family) const {
    return handles_[std::to_underlying(family)];
  }

  void require(const rocksdb::Status& status) const {
    if (status.ok()) return;
    faulted_ = true;
    throw Error(Code::unavailable,
                (status.IsCorruption() ? "storage is damaged: " : "storage: ") + status.ToString());
  }

  // A failed write leaves RocksDB read-only. Resuming flushes what it holds and starts a new log.
  void resume_after_fault() {
    if (faulted_.exchange(false)) require(db_->Resume());
  }

  // A range tombstone would overlap every file, and have them all rewritten.
  void drop_files_before(const WriteBatch::Change& release) {
    sync();
    const rocksdb::Slice end(release.key);
    require(rocksdb::DeleteFilesInRange(db_.get(), handle(release.family), nullptr, &end, false));
  }

  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> handles_;
  std::string compressed_;
  mutable std::atomic<bool> faulted_ = false;
};

}  // namespace

std::unique_ptr<Store> open_rocks_store(const std::filesystem::path& folder, rocksdb::Env* env) {
  return std::make_unique<RocksStore>(folder, env);
}

}  // namespace fedbandit
