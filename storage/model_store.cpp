#include "storage/model_store.h"

#include <algorithm>
#include <cmath>
#include <format>

#include "common/wire/merge_codec.h"
#include "common/wire/message.h"
#include "common/wire/stored.capnp.h"
#include "learner/config/model_reader.h"

namespace fedbandit {
namespace {

std::string model_key(std::string_view model) { return std::format("model/{}", model); }
std::string statistics_key(std::string_view model) { return "tally/" + key_part(model); }

class PartWriter final : public SectionSaver {
 public:
  PartWriter(std::string_view model, std::string_view section, WriteBatch& batch)
      : model_(model), section_(section), batch_(batch) {}

  void erase_all() override { batch_.erase_prefix(ColumnFamily::state, prefix()); }

  void save_basis(std::span<const double> basis) override {
    put("basis", "", [&](wire::StatisticsPart::Builder out) { out.setBasis(as_data(basis)); });
  }

  void save_sum(const BlockId& id, const Sum::Layers& layers) override {
    put(std::format("sum{}", id.size), id.name, [&](wire::StatisticsPart::Builder out) {
      auto sum = out.initSum();
      sum.setSize(static_cast<std::uint32_t>(id.size));
      sum.setCluster(as_data(layers.cluster));
      sum.setSite(as_data(layers.site));
      sum.setFresh(as_data(layers.fresh));
    });
  }

  void save_cache(std::string_view name, std::span<const std::byte> bytes) override {
    put("note", name, [&](wire::StatisticsPart::Builder out) {
      out.setCache({reinterpret_cast<const kj::byte*>(bytes.data()), bytes.size()});
    });
  }

 private:
  [[nodiscard]] std::string prefix() const { return statistics_key(model_) + key_part(section_); }

  template <class Fill>
  void put(std::string_view kind, std::string_view name, Fill fill) {
    batch_.put(ColumnFamily::state, std::format("{}{}/{}", prefix(), kind, name),
               write_message<wire::StatisticsPart>([&](wire::StatisticsPart::Builder out) {
                 out.setSection(as_data(section_));
                 out.setName(as_data(name));
                 fill(out);
               }));
  }

  std::string_view model_;
  std::string_view section_;
  WriteBatch& batch_;
};

std::vector<double> read_layer(capnp::Data::Reader data, const BlockId& id) {
  std::vector<double> layer = numbers_of(data);
  if ((!layer.empty() && layer.size() != id.size) ||
      !std::ranges::all_of(layer, [](double x) { return std::isfinite(x); })) {
    throw Error("the stored block " + quote(id.name) + " is damaged; put back a copy of the data");
  }
  return layer;
}

void load_part(wire::StatisticsPart::Reader in, LocalStatistics& statistics) {
  LocalSection& section = statistics[std::string(view_of(in.getSection()))];
  const std::string_view name = view_of(in.getName());
  if (in.isBasis()) return section.load_basis(numbers_of(in.getBasis()));
  if (in.isCache())
    return section.load_cache(
        name, std::as_bytes(std::span(in.getCache().begin(), in.getCache().size())));
  const auto sum = in.getSum();
  const BlockId id{std::string(name), sum.getSize()};
  section.load_sum(id, {read_layer(sum.getCluster(), id), read_layer(sum.getSite(), id),
                        read_layer(sum.getFresh(), id)});
}

}  // namespace

void ModelStore::load(const Store& store, ModelSet& models) {
  store.for_each_value(ColumnFamily::state, model_key(""), [&](std::string_view value) {
    read_message<wire::ModelState>(value, [&](wire::ModelState::Reader in) {
      const Definition definition = parse_model(decode(in.getSource()));
      LocalStatistics statistics;
      store.for_each_value(ColumnFamily::state, statistics_key(definition->name()),
                           [&](std::string_view part) {
                             read_message<wire::StatisticsPart>(
                                 part, [&](auto reader) { load_part(reader, statistics); });
                           });
      models.load(definition, in.getEpoch(), std::move(statistics));
    });
  });
  for (const auto& [name, local] : models) {
    Saved& saved = saved_[name] = {local.incarnation, local.definition()->fingerprint, local.epoch};
    for (const auto& [section, contents] : local.statistics) saved.sections.insert(section);
  }
}

void ModelStore::save(ModelSet& models, WriteBatch& batch) {
  std::erase_if(saved_, [&](const auto& saved) {
    const LocalModel* local = models.find(saved.first);
    if (local != nullptr && local->incarnation == saved.second.incarnation) return false;
    batch.erase(ColumnFamily::state, model_key(saved.first));
    batch.erase_prefix(ColumnFamily::state, statistics_key(saved.first));
    return true;
  });
  for (auto& [name, local] : models) {
    save_definition(name, local, batch);
    for (auto& [section, contents] : local.statistics) {
      saved_[name].sections.insert(section);
      PartWriter writer(name, section, batch);
      contents.save_changes(writer);
    }
  }
}

void ModelStore::save_definition(const std::string& name, const LocalModel& local,
                                 WriteBatch& batch) {
  Saved& saved = saved_[name];
  if (saved.fingerprint == local.definition()->fingerprint && saved.epoch == local.epoch) return;
  saved.incarnation = local.incarnation;
  saved.fingerprint = local.definition()->fingerprint;
  saved.epoch = local.epoch;
  batch.put(ColumnFamily::state, model_key(name),
            write_message<wire::ModelState>([&](wire::ModelState::Builder out) {
              out.setEpoch(local.epoch);
              encode(local.definition()->source, out.initSource());
            }));
  std::erase_if(saved.sections, [&](const std::string& section) {
    if (local.statistics.contains(section)) return false;
    PartWriter(name, section, batch).erase_all();
    return true;
  });
}

}  // namespace fedbandit
