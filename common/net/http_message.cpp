#include "common/net/http_message.h"

#include <algorithm>

#include "common/json/json_writer.h"

namespace fedbandit {
namespace {

const std::string* find_named(const NamedTexts& texts, std::string_view name) {
  const auto found = std::ranges::find(texts, name, &NamedTexts::value_type::first);
  return found == texts.end() ? nullptr : &found->second;
}

}  // namespace

const std::string& HttpRequest::parameter(std::string_view name) const {
  const std::string* value = find_named(parameters, name);
  if (value == nullptr) throw Error(Code::internal, "the route has no parameter " + quote(name));
  return *value;
}

std::optional<std::string> HttpRequest::query(std::string_view name) const {
  const std::string* value = find_named(queries, name);
  return value == nullptr ? std::nullopt : std::optional{*value};
}

HttpResponse error_response(const Refusal& refusal) {
  HttpResponse response{.status = static_cast<int>(refusal.code)};
  JsonWriter json(response.body);
  json.begin_object().key("error").begin_object();
  json.field("code", name_of(refusal.code)).field("message", refusal.message);
  json.end_object().end_object();
  return response;
}

}  // namespace fedbandit
