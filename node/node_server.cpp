#include "node/node_server.h"

#include <spdlog/spdlog.h>
#include <unistd.h>

#include <array>
#include <format>

#include "common/base/names.h"
#include "common/base/time_text.h"
#include "common/net/http_server.h"
#include "learner/kernels/threads.h"
#include "node/decide_routes.h"
#include "node/log_route.h"
#include "node/node_host.h"
#include "node/node_metrics.h"
#include "node/personalizer_routes.h"
#include "node/stream_service.h"
#include "node/uplink.h"
#include "service/admin_routes.h"
#include "service/dashboard_routes.h"
#include "service/metrics_route.h"
#include "service/openapi.h"
#include "service/sampler.h"
#include "service/status_routes.h"

namespace fedbandit {
namespace {

constexpr Duration kTickPeriod = std::chrono::seconds(1);
// A node should not take traffic before it has what the cluster has learnt, unless that is far
// away.
constexpr Duration kFirstMergeWait = std::chrono::seconds(2);

NodeSettings settings_for(const NodeOptions& options, const Limits& limits) {
  std::string name = options.name;
  if (name.empty()) {
    std::array<char, HOST_NAME_MAX + 1> host{};
    ::gethostname(host.data(), HOST_NAME_MAX);
    name = std::format("{}-{}", host.data(), Address::parse(options.server.listen).port);
  }
  check_plain_name(name, "--name");
  return {.name = name, .seed = hash(name, options.seed), .run = random_run(), .limits = limits};
}

// Wires the node's core to its disk, its ports and its coordinator.
class NodeServer final : public Reporter {
 public:
  explicit NodeServer(const NodeOptions& options)
      : server_("node", options.server),
        spool_(open_spool_file(server_.file("spool"))),
        node_(*server_.store, *spool_, settings_for(options, server_.config.limits), started_),
        host_(node_, server_.committer,
              options.coordinator.empty() ? std::nullopt : std::optional(options.coordinator)),
        checkpoints_(host_, *server_.store, server_.config.checkpoint_keep),
        admin_(host_, checkpoints_, server_.config.name_expiry),
        sampler_(server_, host_),
        dispatcher_(server_, node_, [this] { poll_uplink(); }),
        stream_port_(server_.client_port(options.server.listen)),
        stream_(server_.loop, stream_port_, stream_handlers(dispatcher_, node_, stream_port_)),
        http_(server_.loop, server_.client_port(options.server.http), routes()),
        ticker_(server_.loop, kTickPeriod, [this] { tick(); }),
        checkpoint_ticker_(server_.loop, server_.config.checkpoint_interval,
                           [this] { checkpoint(); }) {
    if (!options.coordinator.empty())
      uplink_.emplace(server_, node_, checkpoints_, options.coordinator);
    if (!uplink_ || !node_.replica().joined())
      admin_.start(server_.config, !options.server.config.empty());
  }

  void run() {
    spdlog::info("node {} serves streams at {} and HTTP at {}", node_.settings().name,
                 stream_.address().text(), http_.address().text());
    poll_uplink();
    server_.run(http_.address(), [this] { shut_down(); });
    spdlog::info("stopped");
  }

  [[nodiscard]] std::optional<std::string> not_ready() const override {
    if (uplink_ && uplink_->status().state == UplinkStatus::State::connecting &&
        Now::read().steady - started_.steady < kFirstMergeWait) {
      return "the node is fetching what the cluster has learnt";
    }
    return std::nullopt;
  }

  void describe(JsonWriter& status) const override {
    std::size_t awaiting = 0;
    std::uint64_t decisions = 0;
    for (const auto& [name, joiner] : node_.joiners()) {
      awaiting += joiner.pending().awaiting();
      decisions += joiner.traffic().decisions;
    }
    status.field("name", node_.settings().name).field("pending_decisions", awaiting);
    status.field("decisions_since_start", decisions);
    if (!uplink_) return;
    const UplinkStatus& link = uplink_->status();
    status.key("link").begin_object().field("coordinator", link.coordinator);
    status.field("state", name_of(link.state));
    if (!link.problem.empty()) status.field("problem", link.problem);
    if (link.last_merge) status.field("last_merge_at", time_text(link.last_merge->wall));
    status.field("merges", link.merges).field("bytes_sent", link.bytes_sent);
    status.field("bytes_received", link.bytes_received).end_object();
  }

  void measure(Metrics& metrics) const override {
    measure_serving(metrics, node_, dispatcher_);
    if (uplink_) measure_link(metrics, uplink_->status(), started_);
  }

 private:
  Router routes() {
    Router router;
    add_decide_routes(router, dispatcher_, node_.settings());
    add_personalizer_routes(router, dispatcher_, node_, server_.config);
    add_log_route(router, server_, node_);
    add_status_routes(router, server_, host_, *this);
    add_metrics_route(router, server_, host_, *this, checkpoints_);
    add_dashboard_routes(router, host_, sampler_.history());
    add_admin_routes(router, server_, checkpoints_, admin_);
    return with_openapi(std::move(router));
  }

  void poll_uplink() {
    if (uplink_) uplink_->poll();
  }

  void tick() {
    node_.tick(Now::read());
    // Writes queue up in memory for as long as the disk fails.
    if (!server_.committer.fault()) host_.commit({});
  }

  void checkpoint() {
    if (!server_.committer.fault()) admin_.run_periodic(Now::read());
  }

  void shut_down() {
    const auto stop = [this] {
      checkpoint();
      node_.prepare_to_stop(Now::read());
      host_.commit({});
      server_.stop();
    };
    stream_.drain(
        [this, stop] { http_.drain([this, stop] { uplink_ ? uplink_->finish(stop) : stop(); }); });
  }

  const Now started_ = Now::read();
  Server server_;
  std::unique_ptr<SpoolFile> spool_;
  Node node_;
  NodeHost host_;
  CheckpointManager checkpoints_;
  ModelAdmin admin_;
  Sampler sampler_;
  std::optional<Uplink> uplink_;
  Dispatcher dispatcher_;
  PortSettings stream_port_;
  FrameServer stream_;
  HttpServer http_;
  Ticker ticker_;
  Ticker checkpoint_ticker_;
};

}  // namespace

void run_node(const NodeOptions& options) {
  set_thread_count(options.threads);
  NodeServer(options).run();
}

}  // namespace fedbandit
