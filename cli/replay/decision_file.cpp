#include "cli/replay/decision_file.h"

#include <cerrno>
#include <cstring>
#include <iostream>

#include "common/base/error.h"
#include "common/json/json_writer.h"

namespace fedbandit {

DecisionFile::DecisionFile(const std::string& path)
    : path_(path), out_(path == "-" ? std::cout : file_) {
  if (path != "-") file_.open(path);
  check();
}

void DecisionFile::add(std::string_view action, double probability) {
  constexpr std::size_t kBufferBytes = std::size_t{64} << 10;
  JsonWriter json(lines_);
  json.begin_object().field("action", action).field("probability", probability).end_object();
  lines_ += '\n';
  if (lines_.size() >= kBufferBytes) flush();
}

void DecisionFile::flush() {
  out_ << lines_ << std::flush;
  lines_.clear();
  check();
}

void DecisionFile::check() const {
  if (!out_) throw Error("--decisions: cannot write " + quote(path_) + ": " + std::strerror(errno));
}

}  // namespace fedbandit
