#include "common/wire/merge_codec.h"

#include <algorithm>
#include <bit>

#include "common/wire/message.h"

namespace fedbandit {
namespace {

static_assert(std::endian::native == std::endian::little);

using WireModel = wire::ModelState::Builder;

void encode_section(const SufficientStatistics::value_type& named, wire::Section::Builder out) {
  const auto& [name, section] = named;
  out.setName(as_data(name));
  out.setBasis(as_data(section.basis));
  encode_each(section.blocks, out.initBlocks(length_of(section.blocks)),
              [](const auto& block, wire::Block::Builder entry) {
                entry.setName(as_data(block.first.name));
                entry.setSize(static_cast<std::uint32_t>(block.first.size));
                entry.setValues(as_data(block.second));
              });
}

Introduction decode(wire::MergeRequest::Introduction::Reader in) {
  Introduction introduction{.name = in.getName()};
  decode_numbers(in.getRestores(), introduction.restores);
  return introduction;
}

}  // namespace

capnp::Data::Reader as_data(std::span<const double> numbers) {
  return {reinterpret_cast<const kj::byte*>(numbers.data()), numbers.size_bytes()};
}

std::vector<double> numbers_of(capnp::Data::Reader data) {
  std::vector<double> numbers(data.size() / sizeof(double));
  std::copy_n(data.begin(), numbers.size() * sizeof(double),
              reinterpret_cast<kj::byte*>(numbers.data()));
  return numbers;
}

void encode(const SufficientStatistics& statistics, WireModel out) {
  encode_each(statistics, out.initStatistics(length_of(statistics)), encode_section);
}

SufficientStatistics decode_statistics(wire::ModelState::Reader in) {
  SufficientStatistics statistics;
  for (const auto entry : in.getStatistics()) {
    Section& section = statistics[std::string(view_of(entry.getName()))];
    section.basis = numbers_of(entry.getBasis());
    for (const auto block : entry.getBlocks()) {
      section.blocks.emplace_hint(section.blocks.end(),
                                  BlockId{std::string(view_of(block.getName())), block.getSize()},
                                  numbers_of(block.getValues()));
    }
  }
  return statistics;
}

void encode(const ModelSource& source, wire::ModelSource::Builder out) {
  out.setName(as_text(source.name));
  out.setToml(as_text(source.toml));
  encode_each(source.files, out.initFiles(length_of(source.files)),
              [](const auto& file, wire::ModelSource::File::Builder entry) {
                entry.setName(as_text(file.first));
                entry.setContent(as_data(*file.second));
              });
}

ModelSource decode(wire::ModelSource::Reader in) {
  ModelSource source{.name = in.getName(), .toml = in.getToml()};
  for (const auto file : in.getFiles()) {
    source.files[file.getName()] = std::make_shared<std::string>(view_of(file.getContent()));
  }
  return source;
}

void encode(const Delta& delta, wire::Delta::Builder out) {
  out.setOrigin(delta.origin);
  out.setSequence(delta.sequence);
  encode_each(delta.models, out.initModels(length_of(delta.models)),
              [](const auto& part, WireModel entry) {
                entry.setName(as_text(part.first));
                entry.setEpoch(part.second.epoch);
                encode(part.second.statistics, entry);
              });
}

Delta decode(wire::Delta::Reader in) {
  Delta delta{.origin = in.getOrigin(), .sequence = in.getSequence()};
  for (const auto model : in.getModels()) {
    delta.models[model.getName()] = {model.getEpoch(), decode_statistics(model)};
  }
  return delta;
}

std::string encode(const MergeRequest& request) {
  return write_message<wire::MergeRequest>([&](wire::MergeRequest::Builder out) {
    out.setExchange(request.exchange);
    out.setSeenRun(request.seen.run);
    out.setSeenVersion(request.seen.version);
    out.setDecisions(request.decisions);
    out.setFormat(request.format);
    if (const auto& introduction = request.introduction) {
      auto entry = out.initIntroduction();
      entry.setFormat(request.format);
      entry.setName(as_text(introduction->name));
      encode_numbers(introduction->restores, entry.initRestores(length_of(introduction->restores)));
    }
    encode_each(request.deltas, out.initDeltas(length_of(request.deltas)),
                [](const auto& delta, wire::Delta::Builder entry) { encode(*delta, entry); });
  });
}

MergeRequest decode_merge_request(std::string_view message) {
  return read_message<wire::MergeRequest>(message, [](wire::MergeRequest::Reader in) {
    MergeRequest request{.exchange = in.getExchange(),
                         .seen = {in.getSeenRun(), in.getSeenVersion()},
                         .decisions = in.getDecisions(),
                         .format = in.getFormat()};
    if (in.hasIntroduction()) request.introduction = decode(in.getIntroduction());
    if (request.format != kMergeFormat) return request;  // The ledger refuses it by name.
    for (const auto delta : in.getDeltas()) {
      request.deltas.push_back(std::make_shared<Delta>(decode(delta)));
    }
    return request;
  });
}

std::string encode(const MergeReply& reply) {
  return write_message<wire::MergeReply>([&](wire::MergeReply::Builder out) {
    const LedgerChanges& changes = reply.changes;
    out.setExchange(reply.exchange);
    out.setVerdict(static_cast<wire::MergeReply::Verdict>(reply.verdict));
    if (!reply.reason.empty()) out.setReason(as_text(reply.reason));
    out.setStartsOver(reply.starts_over);
    out.setRun(changes.position.run);
    out.setVersion(changes.position.version);
    out.setIntervalMs(static_cast<std::uint64_t>(reply.interval.count()));
    out.setBusyNodes(reply.busy_nodes);
    if (!reply.personalizer_model.empty())
      out.setPersonalizerModel(as_text(reply.personalizer_model));
    out.setFormat(reply.format);
    if (const auto& catalogue = changes.catalogue) {
      auto entry = out.initCatalogue();
      encode_texts(catalogue->models, entry.initModels(length_of(catalogue->models)));
      encode_numbers(catalogue->restores, entry.initRestores(length_of(catalogue->restores)));
    }
    encode_each(changes.models, out.initModels(length_of(changes.models)),
                [](const auto& named, WireModel entry) {
                  const auto& [name, change] = named;
                  entry.setName(as_text(name));
                  entry.setEpoch(change.epoch);
                  if (change.source) encode(*change.source, entry.initSource());
                  encode(change.totals, entry);
                });
  });
}

MergeReply decode_merge_reply(std::string_view message) {
  return read_message<wire::MergeReply>(message, [](wire::MergeReply::Reader in) {
    if (in.getFormat() != kMergeFormat) throw Error(describe_formats(kMergeFormat, in.getFormat()));
    MergeReply reply{.exchange = in.getExchange(),
                     .verdict = static_cast<Verdict>(in.getVerdict()),
                     .reason = in.getReason(),
                     .starts_over = in.getStartsOver(),
                     .changes = {.position = {in.getRun(), in.getVersion()}},
                     .interval = Duration(in.getIntervalMs()),
                     .busy_nodes = in.getBusyNodes(),
                     .personalizer_model = in.getPersonalizerModel()};
    if (in.hasCatalogue()) {
      Catalogue& catalogue = reply.changes.catalogue.emplace();
      catalogue.models = decode_texts(in.getCatalogue().getModels());
      decode_numbers(in.getCatalogue().getRestores(), catalogue.restores);
    }
    for (const auto model : in.getModels()) {
      ModelChange& change = reply.changes.models[model.getName()];
      change.epoch = model.getEpoch();
      if (model.hasSource()) change.source = decode(model.getSource());
      change.totals = decode_statistics(model);
    }
    return reply;
  });
}

}  // namespace fedbandit
