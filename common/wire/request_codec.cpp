#include "common/wire/request_codec.h"

#include <algorithm>

#include "common/wire/message.h"
#include "learner/request/query.h"

namespace fedbandit {
namespace {

using WireValues = capnp::List<wire::ActionValue>;

void encode(const Features& features, wire::Features::Builder out) {
  if (!features.widths.empty()) {
    out.setNumberNames(as_data(features.number_names));
    encode_numbers(features.numbers, out.initNumbers(length_of(features.numbers)));
    if (std::ranges::any_of(features.widths, [](auto w) { return w != 1; })) {
      encode_numbers(features.widths, out.initWidths(length_of(features.widths)));
    }
  }
  if (!features.categories.empty()) out.setCategories(as_data(features.categories));
}

void decode(wire::Features::Reader in, Features& features) {
  features.number_names = view_of(in.getNumberNames());
  decode_numbers(in.getNumbers(), features.numbers);
  if (in.hasWidths()) {
    decode_numbers(in.getWidths(), features.widths);
  } else {
    features.widths.assign(features.numbers.size(), 1);
  }
  features.categories = in.hasCategories() ? view_of(in.getCategories()) : "";
  features.check();
}

void encode(const std::vector<ActionValue>& values, WireValues::Builder list) {
  encode_each(values, list, [](const ActionValue& value, wire::ActionValue::Builder out) {
    out.setAction(as_text(value.action));
    out.setValue(value.value);
  });
}

void decode(WireValues::Reader list, std::vector<ActionValue>& values) {
  values.resize(list.size());
  for (unsigned i = 0; i < list.size(); ++i) {
    values[i].action = view_of(list[i].getAction());
    values[i].value = list[i].getValue();
  }
}

void decode(wire::Action::Reader in, Action& action) {
  // A stream tends to offer the same actions again and again.
  const std::string_view id = view_of(in.getId());
  if (id != action.id || id.empty()) action.set_id(id);
  if (in.hasFeatures()) {
    decode(in.getFeatures(), action.features);
  } else {
    action.features.clear();
  }
}

}  // namespace

void encode(const Request& request, wire::Request::Builder out) {
  if (!request.id.empty()) out.setId(as_text(request.id));
  if (!request.context.empty()) encode(request.context, out.initContext());
  if (!request.actions.empty()) {
    encode_each(request.actions, out.initActions(length_of(request.actions)),
                [](const Action& action, wire::Action::Builder entry) {
                  entry.setId(as_text(action.id));
                  if (!action.features.empty()) encode(action.features, entry.initFeatures());
                });
  }
  if (!request.advice.empty()) {
    encode_each(request.advice, out.initAdvice(length_of(request.advice)),
                [](const Suggestion& suggestion, wire::Suggestion::Builder entry) {
                  entry.setExpert(as_text(suggestion.expert));
                  encode(suggestion.shares, entry.initShares(length_of(suggestion.shares)));
                });
  }
}

void decode(wire::Request::Reader in, Request& request, std::size_t most_actions) {
  request.id = view_of(in.getId());
  decode(in.getContext(), request.context);

  const auto actions = in.getActions();
  check_count(actions.size(), most_actions, "actions");
  request.actions.resize(actions.size());
  for (unsigned i = 0; i < actions.size(); ++i) decode(actions[i], request.actions[i]);

  const auto advice = in.getAdvice();
  request.advice.resize(advice.size());
  for (unsigned i = 0; i < advice.size(); ++i) {
    request.advice[i].expert = view_of(advice[i].getExpert());
    decode(advice[i].getShares(), request.advice[i].shares);
  }
}

void encode(const Feedback& feedback, wire::Feedback::Builder out) {
  switch (feedback.kind) {
    case Feedback::Kind::reward:
      return out.setReward(feedback.reward);
    case Feedback::Kind::every_reward:
      return encode(feedback.rewards, out.initRewards(length_of(feedback.rewards)));
    case Feedback::Kind::cancel:
      return out.setCancel();
  }
}

void decode(wire::Feedback::Reader in, Feedback& feedback) {
  if (in.isReward()) {
    feedback.kind = Feedback::Kind::reward;
    feedback.reward = in.getReward();
  } else if (in.isRewards()) {
    feedback.kind = Feedback::Kind::every_reward;
    decode(in.getRewards(), feedback.rewards);
  } else if (in.isCancel()) {
    feedback.kind = Feedback::Kind::cancel;
  } else {
    throw Error("feedback: set one of reward, rewards and cancel");
  }
}

}  // namespace fedbandit
