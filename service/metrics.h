#pragma once

#include <prometheus/metric_family.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fedbandit {

using Seconds = std::chrono::duration<double>;

// Counts latencies on one thread. Unlike the library's, it takes no lock, and takes a whole batch
// at once.
struct Latencies {
  static constexpr std::array kBounds{5e-5,  1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01,
                                      0.025, 0.05, 0.1,    0.25, 0.5,  1.0,    2.5};

  void observe(Seconds latency, std::uint64_t times);

  std::array<std::uint64_t, kBounds.size() + 1> counts{};
  double total_seconds = 0;
};

// The answer to one scrape, read from the counts that a server keeps anyway. Every name gets the
// prefix "fedbandit_". Label values must come from a bounded set, never from a request.
class Metrics {
 public:
  using Labels = std::vector<prometheus::ClientMetric::Label>;

  void counter(std::string_view name, std::string_view help, std::uint64_t count,
               Labels labels = {});
  void gauge(std::string_view name, std::string_view help, double value, Labels labels = {});
  void histogram(std::string_view name, std::string_view help, const Latencies& latencies);
  // What either end of a link has exchanged, and how far behind it is.
  void merges(std::uint64_t count, std::uint64_t bytes_sent, std::uint64_t bytes_received,
              Seconds lag);

  // In Prometheus's text format.
  [[nodiscard]] std::string text() const;

 private:
  prometheus::ClientMetric& add(prometheus::MetricType type, std::string_view name,
                                std::string_view help, Labels labels);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace fedbandit
