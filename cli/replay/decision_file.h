#pragma once

#include <fstream>
#include <string>
#include <string_view>

namespace fedbandit {

// Writes {"action", "probability"} lines to a file, or to standard output for "-". Every method
// throws Error if they cannot be written.
class DecisionFile {
 public:
  explicit DecisionFile(const std::string& path);

  void add(std::string_view action, double probability);
  void flush();

 private:
  void check() const;

  std::string path_;
  std::ofstream file_;
  std::ostream& out_;
  std::string lines_;
};

}  // namespace fedbandit
