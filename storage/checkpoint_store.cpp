#include "storage/checkpoint_store.h"

#include <algorithm>
#include <format>

#include "common/base/hash.h"
#include "common/base/names.h"
#include "common/wire/message.h"

namespace fedbandit {
namespace {

constexpr std::string_view kEntryPrefix = "checkpoint/";

std::string key_of(std::uint64_t serial) { return std::string(kEntryPrefix) + number_key(serial); }

std::string file_key(std::string_view content) {
  return std::format("file/{:016x}{:016x}", hash(content, 0), hash(content, 1));
}

}  // namespace

CheckpointStore::CheckpointStore(const Store& store, std::size_t keep)
    : store_(store), keep_(keep) {
  store.for_each_value(ColumnFamily::state, kEntryPrefix, [this](std::string_view value) {
    read_message<wire::CheckpointEntry>(value, [this](wire::CheckpointEntry::Reader in) {
      entries_.push_back({decode(in.getInfo()), in.getSerial(), decode_texts(in.getFiles())});
      next_serial_ = in.getSerial() + 1;
    });
  });
}

std::vector<CheckpointInfo> CheckpointStore::list() const {
  std::vector<CheckpointInfo> infos;
  infos.reserve(entries_.size());
  for (const Entry& entry : entries_) infos.push_back(entry.info);
  return infos;
}

bool CheckpointStore::contains(std::string_view name) const {
  return std::ranges::any_of(entries_, [&](const Entry& entry) { return entry.info.name == name; });
}

const CheckpointStore::Entry& CheckpointStore::at(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.info.name == name) return entry;
  }
  throw Error(Code::not_found, "name: there is no checkpoint " + quote(name) +
                                   "; `fedbandit checkpoint list` shows those there are");
}

bool CheckpointStore::holds_file(const std::string& key) const {
  return std::ranges::any_of(
      entries_, [&](const Entry& entry) { return std::ranges::contains(entry.files, key); });
}

Checkpoint CheckpointStore::read(std::string_view name) const {
  const auto fetch = [&](const std::string& key) {
    if (auto value = store_.get(ColumnFamily::archive, key)) return std::move(*value);
    throw Error(Code::unavailable, "checkpoint " + quote(name) + " is not on disk yet; try again");
  };
  Checkpoint checkpoint = decode_checkpoint(fetch(key_of(at(name).serial)));
  for (Checkpoint::Part& part : checkpoint.models) {
    for (auto& [file, content] : part.source.files) {
      content = std::make_shared<const std::string>(fetch(*content));
    }
  }
  return checkpoint;
}

void CheckpointStore::add(Checkpoint checkpoint, WriteBatch& batch) {
  check_plain_name(checkpoint.info.name, "name");
  if (contains(checkpoint.info.name)) {
    throw Error(Code::conflict, "name: there is already a checkpoint " +
                                    quote(checkpoint.info.name) +
                                    "; delete it, or use another name");
  }
  const std::uint64_t serial = next_serial_++;
  Entry& entry = entries_.emplace_back(Entry{checkpoint.info, serial});
  for (Checkpoint::Part& part : checkpoint.models) {
    for (auto& file : part.source.files) {
      std::shared_ptr<const std::string>& content = file.second;
      const std::string key = file_key(*content);
      if (!holds_file(key)) batch.put(ColumnFamily::archive, key, content);
      entry.files.push_back(key);
      content = std::make_shared<const std::string>(key);
    }
  }
  batch.put(ColumnFamily::archive, key_of(serial), encode_checkpoint(checkpoint));
  batch.put(ColumnFamily::state, key_of(serial),
            write_message<wire::CheckpointEntry>([&](wire::CheckpointEntry::Builder out) {
              encode(entry.info, out.initInfo());
              out.setSerial(serial);
              encode_texts(entry.files, out.initFiles(length_of(entry.files)));
            }));
  if (checkpoint.info.kind != CheckpointKind::named) prune(checkpoint.info.kind, batch);
}

void CheckpointStore::remove(std::string_view name, WriteBatch& batch) {
  const Entry removed = at(name);
  std::erase_if(entries_, [&](const Entry& entry) { return entry.serial == removed.serial; });
  batch.erase(ColumnFamily::state, key_of(removed.serial));
  batch.erase(ColumnFamily::archive, key_of(removed.serial));
  for (const std::string& key : removed.files) {
    if (!holds_file(key)) batch.erase(ColumnFamily::archive, key);
  }
}

void CheckpointStore::prune(CheckpointKind kind, WriteBatch& batch) {
  std::vector<CheckpointInfo> alike = list();
  std::erase_if(alike, [kind](const CheckpointInfo& info) { return info.kind != kind; });
  for (std::size_t i = 0; i + keep_ < alike.size(); ++i) remove(alike[i].name, batch);
}

}  // namespace fedbandit
