#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/simulation/reference.h"

namespace fedbandit::simulation {

// A merge message in flight, with the truth about it.
struct Message {
  std::size_t node = 0;
  std::string key;  // The node's, when it sent the request.
  std::string bytes;
  ByName<NodeTruth::Model> offered;           // A request's.
  std::shared_ptr<const LedgerTruth> ledger;  // A reply's. Null in a request.
};

// Messages wait here, to be delivered in any order, twice or never.
using Network = std::vector<Message>;

}  // namespace fedbandit::simulation
