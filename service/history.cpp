#include "service/history.h"

#include <algorithm>
#include <utility>

#include "common/wire/history.capnp.h"
#include "common/wire/message.h"

namespace fedbandit {
namespace {

constexpr const char* kHistoryPrefix = "history/";

std::string key_of(std::string_view model, const Sample& sample) {
  return kHistoryPrefix + key_part(model) + number_key(sample.time.time_since_epoch().count());
}

// The sample whose absence leaves the smallest gap for its age, and never the first or the last.
std::size_t least_missed(std::span<const Sample> samples) {
  const auto loss = [&](std::size_t i) {
    constexpr double kEdgeOfEra = 100;  // Kept for longer, so that a restore shows when it was.
    const Sample& before = samples[i - 1];
    const Sample& after = samples[i + 1];
    const std::chrono::duration<double> gap = after.time - before.time;
    return gap / (samples.back().time - before.time) * (before.era == after.era ? 1 : kEdgeOfEra);
  };
  std::size_t least = 1;
  for (std::size_t i = 2; i + 1 < samples.size(); ++i) {
    if (loss(i) < loss(least)) least = i;
  }
  return least;
}

}  // namespace

History::History(const Store& store) {
  store.for_each_value(ColumnFamily::state, kHistoryPrefix, [this](std::string_view bytes) {
    read_message<wire::Sample>(bytes, [this](wire::Sample::Reader in) {
      samples_[in.getModel()].push_back({.time = WallTime(Duration(in.getTimeMs())),
                                         .era = in.getEra(),
                                         .decisions = in.getDecisions(),
                                         .figures = in.getFigures()});
    });
  });
}

void History::record(const std::string& model, Reading reading, WriteBatch& batch) {
  Sample sample{reading.time, 0, reading.decisions, std::move(reading.figures)};
  if (!samples(model).empty()) {
    Sample latest = samples(model).back();
    if (sample.figures == latest.figures) return;
    sample.era = latest.era + (reading.started_over || sample.decisions < latest.decisions ? 1 : 0);
    // Without this, the change would seem to have been spread over the quiet time before it.
    if (reading.last_look > latest.time) {
      latest.time = reading.last_look;
      append(model, std::move(latest), batch);
    }
  }
  append(model, std::move(sample), batch);
}

void History::append(const std::string& model, Sample sample, WriteBatch& batch) {
  std::vector<Sample>& samples = samples_[model];
  // The clock can be set back, but the samples must stay in order.
  if (!samples.empty()) sample.time = std::max(sample.time, samples.back().time + Duration(1));
  batch.put(ColumnFamily::state, key_of(model, sample), write_message<wire::Sample>([&](auto out) {
              out.setModel(as_text(model));
              out.setTimeMs(sample.time.time_since_epoch().count());
              out.setEra(sample.era);
              out.setDecisions(sample.decisions);
              out.setFigures(as_text(sample.figures));
            }));
  samples.push_back(std::move(sample));
  if (samples.size() <= kMostSamples) return;
  const auto dropped = samples.begin() + static_cast<std::ptrdiff_t>(least_missed(samples));
  batch.erase(ColumnFamily::state, key_of(model, *dropped));
  samples.erase(dropped);
}

void History::forget(const std::string& model, WriteBatch& batch) {
  samples_.erase(model);
  batch.erase_prefix(ColumnFamily::state, kHistoryPrefix + key_part(model));
}

std::span<const Sample> History::samples(std::string_view model) const {
  const auto found = samples_.find(model);
  return found == samples_.end() ? std::span<const Sample>() : found->second;
}

std::vector<std::string> History::models() const {
  std::vector<std::string> names;
  for (const auto& [name, samples] : samples_) names.push_back(name);
  return names;
}

}  // namespace fedbandit
