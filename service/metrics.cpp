#include "service/metrics.h"

#include <prometheus/text_serializer.h>

#include <algorithm>
#include <limits>
#include <utility>

namespace fedbandit {

using prometheus::MetricType;

void Latencies::observe(Seconds latency, std::uint64_t times) {
  counts.at(std::ranges::lower_bound(kBounds, latency.count()) - kBounds.begin()) += times;
  total_seconds += latency.count() * static_cast<double>(times);
}

void Metrics::counter(std::string_view name, std::string_view help, std::uint64_t count,
                      Labels labels) {
  add(MetricType::Counter, name, help, std::move(labels)).counter.value =
      static_cast<double>(count);
}

void Metrics::gauge(std::string_view name, std::string_view help, double value, Labels labels) {
  add(MetricType::Gauge, name, help, std::move(labels)).gauge.value = value;
}

void Metrics::histogram(std::string_view name, std::string_view help, const Latencies& latencies) {
  auto& histogram = add(MetricType::Histogram, name, help, {}).histogram;
  histogram.sample_sum = latencies.total_seconds;
  for (std::size_t i = 0; i < latencies.counts.size(); ++i) {
    histogram.sample_count += latencies.counts.at(i);
    histogram.bucket.push_back(
        {histogram.sample_count, i < Latencies::kBounds.size()
                                     ? Latencies::kBounds.at(i)
                                     : std::numeric_limits<double>::infinity()});
  }
}

void Metrics::merges(std::uint64_t count, std::uint64_t bytes_sent, std::uint64_t bytes_received,
                     Seconds lag) {
  counter("merges_total", "Merges between a node and the coordinator.", count);
  constexpr std::string_view kBytesHelp = "Bytes of merge messages, before encryption.";
  counter("merge_bytes_total", kBytesHelp, bytes_sent, {{"direction", "sent"}});
  counter("merge_bytes_total", kBytesHelp, bytes_received, {{"direction", "received"}});
  gauge("merge_lag_seconds",
        "Time since this node merged, or since the coordinator heard from its quietest node.",
        lag.count());
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(families_); }

prometheus::ClientMetric& Metrics::add(MetricType type, std::string_view name,
                                       std::string_view help, Labels labels) {
  const std::string full_name = "fedbandit_" + std::string(name);
  auto family = std::ranges::find(families_, full_name, &prometheus::MetricFamily::name);
  if (family == families_.end()) {
    family = families_.insert(family, {.name = full_name, .help = std::string(help), .type = type});
  }
  family->metric.push_back({.label = std::move(labels)});
  return family->metric.back();
}

}  // namespace fedbandit
