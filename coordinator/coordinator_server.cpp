#include "coordinator/coordinator_server.h"

#include <spdlog/spdlog.h>

#include "common/base/time_text.h"
#include "common/net/http_server.h"
#include "coordinator/ledger_host.h"
#include "coordinator/merge_service.h"
#include "service/admin_routes.h"
#include "service/dashboard_routes.h"
#include "service/metrics.h"
#include "service/metrics_route.h"
#include "service/openapi.h"
#include "service/sampler.h"
#include "service/status_routes.h"

namespace fedbandit {
namespace {

// Wires the ledger to its disk, its nodes and its operator.
class CoordinatorServer final : public Reporter {
 public:
  explicit CoordinatorServer(const ServerOptions& options)
      : server_("coordinator", options),
        ledger_(*server_.store, random_run(), server_.config.merge_interval, server_.config.limits),
        members_(*server_.store, server_.config.merge_interval),
        handler_(ledger_, members_, server_.committer, server_.config.personalizer_model),
        host_(ledger_, handler_, [this] { return members_.lagging(Now::read().steady); }),
        checkpoints_(host_, *server_.store, server_.config.checkpoint_keep),
        admin_(host_, checkpoints_, server_.config.name_expiry),
        sampler_(server_, host_),
        merges_(server_, ledger_, members_, handler_),
        http_(server_.loop, server_.client_port(options.http), routes()),
        checkpoint_ticker_(server_.loop, server_.config.checkpoint_interval,
                           [this] { checkpoint(); }) {
    admin_.start(server_.config, !options.config.empty());
  }

  void run() {
    spdlog::info("the coordinator serves nodes at {} and HTTP at {}; the join token is in {}",
                 merges_.link().address().text(), http_.address().text(),
                 merges_.join_token_file().string());
    server_.run(http_.address(), [this] { shut_down(); });
    spdlog::info("stopped");
  }

  void describe(JsonWriter& status) const override {
    const Duration now = Now::read().steady;
    status.key("nodes").begin_array();
    for (const auto& [key, member] : members_.members()) {
      const MemberState state = members_.state(member, now);
      status.begin_object().field("name", member.name).field("key", key);
      status.field("address", member.address).field("state", name_of(state));
      status.field("decisions_per_second",
                   state == MemberState::offline ? 0 : member.decisions_per_second);
      status.field("last_merge_at", time_text(member.last_seen)).end_object();
    }
    status.end_array();
  }

  void measure(Metrics& metrics) const override {
    const Now now = Now::read();
    using enum MemberState;
    std::map<MemberState, double> counts{
        {online, 0}, {offline, 0}, {estranged, 0}, {refused, 0}, {revoked, 0}};
    Duration lag{};
    for (const auto& [key, member] : members_.members()) {
      ++counts[members_.state(member, now.steady)];
      if (!member.revoked) lag = std::max(lag, now.wall - member.last_seen);
    }
    for (const auto& [state, count] : counts) {
      metrics.gauge("nodes", "Enrolled nodes.", count, {{"state", std::string(name_of(state))}});
    }
    const MergeTraffic& traffic = handler_.traffic();
    metrics.merges(traffic.merges, traffic.bytes_sent, traffic.bytes_received, lag);
  }

 private:
  Router routes() {
    Router router;
    add_status_routes(router, server_, host_, *this);
    add_metrics_route(router, server_, host_, *this, checkpoints_);
    add_dashboard_routes(router, host_, sampler_.history());
    add_admin_routes(router, server_, checkpoints_, admin_);
    router.add(
        {"DELETE", "/v1/nodes/{node}", Role::admin, durably(server_, [this](HttpRequest& request) {
           const Member& member = merges_.revoke(request.parameter("node"));
           HttpResponse response;
           JsonWriter json(response.body);
           json.begin_object().field("name", member.name).field("key", member.key);
           json.field("join_token_file", merges_.join_token_file().string()).end_object();
           return response;
         })});
    return with_openapi(std::move(router));
  }

  void checkpoint() {
    if (server_.committer.fault()) return;
    const Now now = Now::read();
    members_.expire(now);
    admin_.run_periodic(now);
  }

  void shut_down() {
    merges_.link().drain([this] {
      http_.drain([this] {
        checkpoint();
        server_.stop();
      });
    });
  }

  Server server_;
  StoredLedger ledger_;
  Membership members_;
  MergeHandler handler_;
  LedgerHost host_;
  CheckpointManager checkpoints_;
  ModelAdmin admin_;
  Sampler sampler_;
  MergeService merges_;
  HttpServer http_;
  Ticker checkpoint_ticker_;
};

}  // namespace

void run_coordinator(const ServerOptions& options) { CoordinatorServer(options).run(); }

}  // namespace fedbandit
