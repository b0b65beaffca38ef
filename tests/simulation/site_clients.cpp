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
    const auto same = [&](const Errand& other) { return other.ticket == errands[i].ticket; };
    if (errands[i].repeats_decision && std::ranges::count_if(errands, same) > 1) {
      calls[i].kind = Call::Kind::none;
    }
  }
  serve_durably(process_->node, process_->disk, calls, history_.now);

  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Call& call = calls[i];
    const std::shared_ptr<Ticket>& ticket = errands[i].ticket;
    if (call.kind == Call::Kind::none) continue;
    const bool is_reward = call.kind == Call::Kind::reward;
    if (is_reward) {
      note_reward(call, *ticket);
    } else if (errands[i].repeats_decision) {
      require(!call.refusal && call.duplicate && call.action() == ticket->action &&
                  call.decision.probability == ticket->probability,
              "the same id gets the same decision");
    } else {
      note_decision(call, ticket);
    }
    if (call.refusal) continue;
    when_answerable(process_->node, process_->disk, {&call, 1},
                    [ticket, is_reward](const Disk::Fault& fault) {
                      if (!fault) (is_reward ? ticket->acknowledged : ticket->answered) = true;
                    });
  }
  stamp();
}

Site::Errand Site::ask(Call& call) {
  Dice& dice = history_.dice;
  if (tickets_.empty() || dice.one_in(2)) {
    auto ticket = std::make_shared<Ticket>(Ticket{.model = dice.pick(truth_.models).first});
    if (dice.one_in(2)) ticket->id = std::to_string(dice.bits());
    ask_to_decide(call, *ticket);
    return {ticket};
  }
  const std::size_t reach = dice.one_in(4) ? tickets_.size() : std::min(tickets_.size(), 8UL);
  const std::shared_ptr<Ticket> ticket = tickets_[tickets_.size() - 1 - dice.below(reach)];
  if (is_open(*ticket) && dice.one_in(8)) {
    ask_to_decide(call, *ticket);
    return {ticket, true};
  }
  call.begin(Call::Kind::reward, ticket->model);
  call.request.id = ticket->id;
  call.feedback = {.kind = dice.one_in(10) ? Feedback::Kind::cancel : Feedback::Kind::reward,
                   .reward = unit_interval(dice.bits())};
  return {ticket};
}

void Site::ask_to_decide(Call& call, Ticket& ticket) {
  Dice& dice = history_.dice;
  call.begin(Call::Kind::decide, ticket.model);
  call.request.id = ticket.id;
  call.request.context.add_number("x", unit_interval(dice.bits()));
  call.request.context.add_category("day", dice.one_in(2) ? "work" : "rest");
  for (const char* expert : kExperts) {
    const double share = 0.25 * static_cast<double>(1 + dice.below(3));  // Exact as a float.
    call.request.advice.push_back({expert, {{"left", share}, {"right", 1 - share}}});
  }
}

void Site::note_decision(const Call& call, const std::shared_ptr<Ticket>& ticket) {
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

  ticket->id = call.request.id;
  ticket->action = call.action();
  ticket->probability = decision.probability;
  for (std::size_t i = 0; i < kExperts.size(); ++i) {
    ticket->shares[i] = call.request.advice[i].shares[ticket->action == "left" ? 0 : 1].value;
  }
  ticket->definition = process_->models().at(ticket->model).definition();
  ticket->line = truth_.models.at(ticket->model).line;
  ticket->deadline = uptime_ + ticket->definition->reward_window;
  ticket->run = runs_;
  const std::optional<double> assumed = ticket->definition->default_reward;
  ticket->decided =
      learn(*ticket, {.decisions = 1}, assumed ? scaled(*ticket->definition, *assumed) - 1 : 0);
  tickets_.push_back(ticket);
}

void Site::note_reward(const Call& call, Ticket& ticket) {
  if (call.refusal || call.duplicate) {
    require(!is_open(ticket), "a decision can be rewarded until its window closes");
    require(call.refusal || ticket.rewarded, "only a second reward is a duplicate");
    ++history_.seen[call.refusal ? "late reward" : "duplicate reward"];
    return;
  }
  require(!ticket.rewarded, "the first reward wins");
  require(ticket.decided >= truth_.models.at(ticket.model).valid_from,
          "a restore drops the decisions before it");
  // A crash can put the node's clock back to when it was last saved.
  require(uptime_ < ticket.deadline || ticket.run != runs_, "a closed window takes no reward");
  if (ticket.run != runs_) ++history_.seen["reward after a restart"];

  const ModelDefinition& model = *ticket.definition;
  const bool cancels = call.feedback.kind == Feedback::Kind::cancel;
  const double reward = cancels ? 1 : scaled(model, call.feedback.reward);
  const double assumed = model.default_reward ? scaled(model, *model.default_reward) : 1;
  ticket.rewarded = learn(ticket, {.rewards = cancels ? 0U : 1U}, reward - assumed);
}

bool Site::is_open(const Ticket& ticket) const {
  const auto model = truth_.models.find(ticket.model);
  return model != truth_.models.end() && ticket.decided >= model->second.valid_from &&
         !ticket.rewarded && uptime_ < ticket.deadline;
}

// EXP4 gives each expert its share of the action times the gain, over the probability.
FactId Site::learn(const Ticket& ticket, Fact fact, double scaled_reward) {
  fact.learner = ticket.definition->learner_fingerprint;
  for (std::size_t i = 0; i < kExperts.size(); ++i) {
    fact.gains[i] = ticket.shares[i] * scaled_reward / ticket.probability;
  }
  const FactId id = history_.add(fact);
  truth_.models.at(ticket.model).fresh.push_back(id);
  truth_.run->push_back({ticket.model, id, process_->node.log().journal().end()});
  truth_.horizon = id + 1;
  return id;
}

}  // namespace fedbandit::simulation
