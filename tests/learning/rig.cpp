#include "tests/learning/rig.h"

#include <algorithm>
#include <stdexcept>

#include "learner/config/model_reader.h"

namespace fedbandit::testing {
namespace {

class Copier final : public SectionSaver {
 public:
  explicit Copier(LocalSection& target) : target_(target) {}

  void erase_all() override { target_ = {}; }
  void save_basis(std::span<const double> basis) override {
    target_.load_basis({basis.begin(), basis.end()});
  }
  void save_sum(const BlockId& id, const Sum::Layers& layers) override {
    target_.load_sum(id, layers);
  }
  void save_cache(std::string_view name, std::span<const std::byte> bytes) override {
    target_.load_cache(name, bytes);
  }

 private:
  LocalSection& target_;
};

}  // namespace

Definition define(const std::string& settings) {
  const bool has_experts = settings.contains("experts");
  return parse_model({.name = "test",
                      .toml = settings + (has_experts ? "" : "\nexperts = [{kind = 'supplied'}]")});
}

Request advised(const std::vector<std::pair<std::string, std::string>>& picks) {
  Request request;
  for (const char* id : {"a", "b", "c"}) request.actions.emplace_back().set_id(id);
  for (const auto& [expert, action] : picks) request.advice.push_back({expert, {{action, 1}}});
  return request;
}

Rig::Rig(Definition definition, const Limits& limits, std::uint64_t seed)
    : limits_(limits),
      seed_(seed),
      model_(std::make_unique<Model>(std::move(definition), *statistics_, limits)) {}

void Rig::decide(const Query& query, std::uint64_t random_bits, Decision& decision) {
  const Query* const queries = &query;
  Decision* const decisions = &decision;
  model_->decide({&queries, 1}, {&random_bits, 1}, {&decisions, 1});
}

Answer Rig::ask(Request request) {
  Answer answer{std::make_unique<Request>(std::move(request))};
  model_->prepare(*answer.request, answer.query);
  decide(answer.query, random_at(seed_ << 32, asked_++), answer.decision);
  return answer;
}

Answer Rig::play(Request request, std::string_view good) {
  Answer answer = ask(std::move(request));
  model_->count_settled(answer.query, answer.decision,
                        {.reward = answer.action() == good ? 1. : 0});
  return answer;
}

void Rig::restart(Definition definition) {
  if (!definition) definition = model_->definition();
  for (auto& [name, section] : *statistics_) {
    Copier copier(saved_[name]);
    section.save_changes(copier);
  }
  model_.reset();
  *statistics_ = saved_;
  model_ = std::make_unique<Model>(definition, *statistics_, limits_);
}

ExpertSummary Rig::expert(std::string_view name) const {
  for (const ExpertSummary& expert : model_->summary().experts) {
    if (expert.name == name) return expert;
  }
  throw std::out_of_range("no expert is named " + std::string(name));
}

std::vector<double> Rig::weights() const {
  std::vector<double> weights;
  for (const ExpertSummary& expert : model_->summary().experts) weights.push_back(expert.weight);
  return weights;
}

Cluster::Cluster(const Definition& definition, std::size_t nodes, const Limits& limits)
    : merged_(nodes) {
  for (std::size_t index = 0; index < nodes; ++index)
    nodes_.emplace_back(definition, limits, index);
}

void Cluster::merge(std::size_t index) {
  for (const auto& [name, section] : seal(nodes_[index].statistics())) add(total_[name], section);
  adopt(nodes_[index].statistics(), total_);
  merged_[index] = nodes_[index].model().decisions();
}

void Cluster::merge_if_due(std::size_t index) {
  constexpr std::uint64_t kEventsPerInterval = 2'000;
  const std::uint64_t growth = (nodes_[index].model().decisions() - merged_[index]) * nodes_.size();
  if (growth >= std::min(merged_[index] / 10, kEventsPerInterval)) merge(index);
}

}  // namespace fedbandit::testing
