#pragma once

#include "common/net/router.h"

namespace fedbandit {

// Adds GET /openapi.json, which lists exactly the router's routes, each as service/openapi.json
// describes it and with the token that it needs.
Router with_openapi(Router router);

}  // namespace fedbandit
