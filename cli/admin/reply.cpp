#include "cli/admin/reply.h"

#include <absl/strings/str_join.h>
#include <simdjson.h>

namespace fedbandit {

struct Reply::Value {
  std::shared_ptr<simdjson::dom::parser> document;
  simdjson::dom::element element;
};

Reply::Reply(Value value) : value_(std::make_shared<const Value>(std::move(value))) {}

Reply::Reply(const std::string& json) {
  const auto document = std::make_shared<simdjson::dom::parser>();
  value_ = std::make_shared<const Value>(Value{document, document->parse(json)});
}

bool Reply::has(std::string_view field) const {
  const auto found = value_->element[field];
  return found.error() == simdjson::SUCCESS && !found.is_null();
}

Reply Reply::operator[](std::string_view field) const {
  return Reply(Value{value_->document, value_->element[field]});
}

std::vector<Reply> Reply::items() const {
  std::vector<Reply> items;
  for (const simdjson::dom::element item : simdjson::dom::array(value_->element)) {
    items.push_back(Reply(Value{value_->document, item}));
  }
  return items;
}

std::string Reply::text() const { return std::string(std::string_view(value_->element)); }
double Reply::number() const { return static_cast<double>(value_->element); }
bool Reply::truth() const { return static_cast<bool>(value_->element); }

std::string Reply::joined() const {
  return absl::StrJoin(items(), ", ",
                       [](std::string* out, const Reply& item) { *out += item.text(); });
}

}  // namespace fedbandit
