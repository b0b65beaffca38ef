#pragma once

#include <optional>
#include <string_view>

#include "common/net/http_parser.h"
#include "common/net/router.h"

namespace fedbandit {

// Whether the request may use the route. Where clients need no token, one without is refused if a
// web page from elsewhere may have made a browser send it. `own_name` is the host that the port was
// opened at.
std::optional<Refusal> check_access(const HttpHead& head, const Route& route, const Guard& guard,
                                    std::string_view own_name);

}  // namespace fedbandit
