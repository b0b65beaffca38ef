#pragma once

namespace fedbandit {

// Threads that are started while this lives get a fair share of the CPU, but do not take a core
// from another thread when they wake. The event loop would otherwise stand still for milliseconds
// behind the very thread that it has just handed its writes to.
class BackgroundThreads {
 public:
  BackgroundThreads();
  BackgroundThreads(const BackgroundThreads&) = delete;
  BackgroundThreads& operator=(const BackgroundThreads&) = delete;
  ~BackgroundThreads();

 private:
  bool changed_;
};

}  // namespace fedbandit
