#pragma once

#include <optional>
#include <string_view>

#include "common/net/http_parser.h"
#include "common/net/router.h"

namespace fedbandit {

// Whether the request may use the route. On a port that needs a token, that decides it. A loopback
// port refuses whatever a web page from elsewhere has made a browser send. `own_name` is the host
// that the port was opened at.
std::optional<Refusal> check_access(const HttpHead& head, const Route& route, const Guard& guard,
                                    std::string_view own_name);

}  // namespace fedbandit
