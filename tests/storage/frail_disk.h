#pragma once

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace fedbandit {

// A file system for RocksDB that can fill up, and can lose whatever was not synced.
class FrailDisk final : public rocksdb::FileSystemWrapper {
 public:
  using Status = rocksdb::IOStatus;
  using Options = rocksdb::IOOptions;
  using Debug = rocksdb::IODebugContext;

  FrailDisk() : FileSystemWrapper(rocksdb::FileSystem::Default()) {}

  [[nodiscard]] const char* Name() const override { return "FrailDisk"; }

  Status NewWritableFile(const std::string& path, const rocksdb::FileOptions& options,
                         std::unique_ptr<rocksdb::FSWritableFile>* file, Debug* debug) override {
    if (!powered) return Status::IOError("no power");
    Status status = target()->NewWritableFile(path, options, file, debug);
    if (status.ok()) *file = std::make_unique<File>(*this, path, std::move(*file));
    return status;
  }

  Status DeleteFile(const std::string& path, const Options& options, Debug* debug) override {
    return powered ? target()->DeleteFile(path, options, debug) : Status::IOError("no power");
  }

  // Comes after `powered` is cleared and the store is closed.
  void drop_unsynced_bytes() {
    for (const auto& [path, size] : std::exchange(synced_sizes_, {})) {
      if (std::filesystem::exists(path)) std::filesystem::resize_file(path, size);
    }
    powered = true;
  }

  std::atomic<bool> powered = true;
  std::atomic<bool> full = false;

 private:
  class File final : public rocksdb::FSWritableFileOwnerWrapper {
   public:
    File(FrailDisk& disk, std::string path, std::unique_ptr<FSWritableFile> file)
        : FSWritableFileOwnerWrapper(std::move(file)), disk_(disk), path_(std::move(path)) {
      note_synced(0);
    }

    using FSWritableFileOwnerWrapper::Append;
    Status Append(const rocksdb::Slice& data, const Options& options, Debug* debug) override {
      if (!disk_.powered) return Status::IOError("no power");
      // A full disk takes part of a write.
      const bool full = disk_.full;
      const rocksdb::Slice taken(data.data(), full ? data.size() / 2 : data.size());
      const Status status = target()->Append(taken, options, debug);
      size_ += taken.size();
      return full ? Status::NoSpace(path_) : status;
    }

    Status Sync(const Options& /*options*/, Debug* /*debug*/) override {
      if (!disk_.powered) return Status::IOError("no power");
      note_synced(size_);
      return Status::OK();
    }
    Status Fsync(const Options& options, Debug* debug) override { return Sync(options, debug); }

   private:
    void note_synced(std::size_t size) {
      const std::lock_guard lock(disk_.mutex_);
      disk_.synced_sizes_[path_] = size;
    }

    FrailDisk& disk_;
    std::string path_;
    std::atomic<std::size_t> size_ = 0;
  };

  std::mutex mutex_;
  std::map<std::string, std::size_t> synced_sizes_;
};

}  // namespace fedbandit
