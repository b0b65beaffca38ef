#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/simulation/site.h"

namespace fedbandit::simulation {
namespace {

double scaled(const ModelDefinition& model, double reward) { return reward / model.reward_max; }

}  // namespace

void Site::serve() {
  if (!process_ || process_->disk.fault()) return;
  std::vector<Call> calls(1 + history_.dice.below(6));
  std::vector<Errand> errands;
  errands.reserve(calls.size());
  for (Call& call : calls) errands.push_back(ask(call));
  // A reward in the same batch may let a full table forget the decision that is asked for again.
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const auto same = [&](const Errand& other) { return other.receipt == errands[i].receipt; };
    if (errands[i].repeats_decision && std::ranges::count_if(errands, same) > 1) {
      calls[i].kind = Call::Kind::none;
    }
  }
  serve_durably(process_->node, process_->disk, calls, history_.now);

  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const std::shared_ptr<Receipt>& receipt = errands[i].receipt;
    if (call.kind == Call::Kind::none) continue;
    const bool is_reward = call.kind == Call::Kind::reward;
    if (is_reward) {
      note_reward(call, *receipt);
    } else if (errands[i].repeats_decision) {
      require(!call.refusal && call.duplicate && call.action() == receipt->action &&
                  call.decision.probability == receipt->probability,
              "the same id gets the same decision");
    } else {
      note_decision(call, receipt);
    }
    if (call.refusal) continue;
    when_answerable(process_->node, process_->disk, {&call, 1},
                    [receipt, is_reward](const Disk::Fault& fault) {
                      if (!fault) (is_reward ? receipt->acknowledged : receipt->answered) = true;
                    });
  }
  stamp();
}

Site::Errand Site::ask(Call& call) {
  Dice& dice = history_.dice;
  if (receipts_.empty() || dice.one_in(2)) {
    auto receipt = std::make_shared<Receipt>(Receipt{.model = dice.pick(truth_.models).first});
    if (dice.one_in(2)) receipt->id = std::to_string(dice.bits());
    ask_to_decide(call, *receipt);
    return {receipt};
  }
  const std::size_t reach = dice.one_in(4) ? receipts_.size() : std::min(receipts_.size(), 8UL);
  const std::shared_ptr<Receipt> receipt = receipts_[receipts_.size() - 1 - dice.below(reach)];
  if (is_open(*receipt) && dice.one_in(8)) {
    ask_to_decide(call, *receipt);
    return {receipt, true};
  }
  call.begin(Call::Kind::reward, receipt->model);
  call.request.id = receipt->id;
  call.feedback = {.kind = dice.one_in(10) ? Feedback::Kind::cancel : Feedback::Kind::reward,
                   .reward = unit_interval(dice.bits())};
  return {receipt};
}

void Site::ask_to_decide(Call& call, Receipt& receipt) {
  Dice& dice = history_.dice;
  call.begin(Call::Kind::decide, receipt.model);
  call.request.id = receipt.id;
  call.request.context.add_number("x", unit_interval(dice.bits()));
  call.request.context.add_category("day", dice.one_in(2) ? "work" : "rest");
  for (const char* expert : kExperts) {
    const double share = 0.25 * static_cast<double>(1 + dice.below(3));  // Exact as a float.
    call.request.advice.push_back({expert, {{"left", share}, {"right", 1 - share}}});
  }
}

void Site::note_decision(const Call& call, const std::shared_ptr<Receipt>& receipt) {
  if (call.refusal) {
    require(call.refusal->code == Code::too_many, "a node decides, with or without a coordinator");
    const bool by_log = call.refusal->message.contains("log_bytes");
    ++history_.seen[by_log ? "journal full" : "pending table full"];
    return;
  }
  const Decision& decision = call.decision;
  const double total =
      std::accumulate(decision.probabilities.begin(), decision.probabilities.end(), 0.0);
  require(decision.probability > 0 && std::abs(total - 1) < 1e-5 &&
              decision.probabilities[decision.action] == static_cast<float>(decision.probability),
          "the reported probability is the one that was sampled from");

  receipt->id = call.request.id;
  receipt->action = call.action();
  receipt->probability = decision.probability;
  for (std::size_t i = 0; i < kExperts.size(); ++i) {
    receipt->shares[i] = call.request.advice[i].shares[receipt->action == "left" ? 0 : 1].value;
  }
  receipt->definition = process_->models().at(receipt->model).definition();
  receipt->line = truth_.models.at(receipt->model).line;
  receipt->deadline = uptime_ + receipt->definition->reward_window;
  receipt->run = runs_;
  const std::optional<double> assumed = receipt->definition->default_reward;
  receipt->decided =
      learn(*receipt, {.decisions = 1}, assumed ? scaled(*receipt->definition, *assumed) - 1 : 0);
  receipts_.push_back(receipt);
}

void Site::note_reward(const Call& call, Receipt& receipt) {
  if (call.refusal || call.duplicate) {
    require(!is_open(receipt), "a decision can be rewarded until its window closes");
    require(call.refusal || receipt.rewarded, "only a second reward is a duplicate");
    ++history_.seen[call.refusal ? "late reward" : "duplicate reward"];
    return;
  }
  require(!receipt.rewarded, "the first reward wins");
  require(receipt.decided >= truth_.models.at(receipt.model).valid_from,
          "a restore drops the decisions before it");
  // A crash can put the node's clock back to when it was last saved.
  require(uptime_ < receipt.deadline || receipt.run != runs_, "a closed window takes no reward");
  if (receipt.run != runs_) ++history_.seen["reward after a restart"];

  const ModelDefinition& model = *receipt.definition;
  const bool cancels = call.feedback.kind == Feedback::Kind::cancel;
  const double reward = cancels ? 1 : scaled(model, call.feedback.reward);
  const double assumed = model.default_reward ? scaled(model, *model.default_reward) : 1;
  receipt.rewarded = learn(receipt, {.rewards = cancels ? 0U : 1U}, reward - assumed);
}

bool Site::is_open(const Receipt& receipt) const {
  const auto model = truth_.models.find(receipt.model);
  return model != truth_.models.end() && receipt.decided >= model->second.valid_from &&
         !receipt.rewarded && uptime_ < receipt.deadline;
}

// EXP4 gives each expert its share of the action times the gain, over the probability.
FactId Site::learn(const Receipt& receipt, Fact fact, double scaled_reward) {
  fact.learner = receipt.definition->learner_fingerprint;
  for (std::size_t i = 0; i < kExperts.size(); ++i) {
    fact.gains[i] = receipt.shares[i] * scaled_reward / receipt.probability;
  }
  const FactId id = history_.add(fact);
  truth_.models.at(receipt.model).fresh.push_back(id);
  truth_.run->push_back({receipt.model, id, process_->node.log().journal().end()});
  truth_.horizon = id + 1;
  return id;
}

}  // namespace fedbandit::simulation
