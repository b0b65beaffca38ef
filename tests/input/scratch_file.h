#pragma once

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>

namespace fedbandit {

// A file that lasts as long as the object.
class ScratchFile {
 public:
  explicit ScratchFile(std::string_view content) {
    close(mkstemp(path_.data()));
    std::ofstream(path_) << content;
  }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() { unlink(path_.c_str()); }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = std::filesystem::temp_directory_path() / "fedbandit-events-XXXXXX";
};

}  // namespace fedbandit
