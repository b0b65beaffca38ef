#pragma once

#include <filesystem>
#include <memory>

#include "storage/store.h"

namespace rocksdb {
class Env;
}

namespace fedbandit {

// Creates the database if it is missing. Throws Error if another process has it open, or if it is
// damaged. Tests give an `env` whose disk can fill up or lose power.
std::unique_ptr<Store> open_rocks_store(const std::filesystem::path& folder,
                                        rocksdb::Env* env = nullptr);

}  // namespace fedbandit
