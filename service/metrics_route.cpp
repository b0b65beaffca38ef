#include "service/metrics_route.h"

#include <algorithm>

#include "common/base/version.h"
#include "service/metrics.h"

namespace fedbandit {
namespace {

void measure_process(Metrics& metrics, const Server& server) {
  metrics.gauge("build_info", "Always 1.", 1,
                {{"role", server.role}, {"version", std::string(version())}});
  metrics.counter("storage_errors_total", "Writes and syncs that failed, each try counted.",
                  server.committer.failures());
  metrics.gauge("storage_failing", "1 while requests are refused because the disk fails.",
                server.committer.fault() ? 1 : 0);
  if (const auto expiry = server.credentials.certificate_expiry()) {
    metrics.gauge("certificate_expiry_seconds", "The time until the TLS certificate expires.",
                  Seconds(*expiry - Now::read().wall).count());
  }
}

// These are gauges because a restore lowers them.
void measure_model(Metrics& metrics, const std::string& name, const Model& model) {
  const ModelSummary summary = model.summary(0);
  const Metrics::Labels labels{{"model", name}};
  metrics.gauge("cluster_decisions", "The cluster's decisions, as far as this process knows.",
                static_cast<double>(summary.decisions), labels);
  metrics.gauge("cluster_rewards", "The reported rewards that the cluster has learnt.",
                static_cast<double>(summary.rewards), labels);
  metrics.gauge("cluster_mean_reward", "The cluster's mean reward.", summary.mean_reward, labels);
}

void measure_checkpoints(Metrics& metrics, const std::vector<CheckpointInfo>& checkpoints) {
  if (checkpoints.empty()) return;
  const WallTime newest = std::ranges::max(checkpoints, {}, &CheckpointInfo::created).created;
  metrics.gauge("checkpoint_age_seconds", "The age of the newest checkpoint.",
                Seconds(Now::read().wall - newest).count());
}

}  // namespace

void add_metrics_route(Router& router, const Server& server, const ModelHost& host,
                       const Reporter& reporter, const CheckpointManager& checkpoints) {
  router.add({"GET", "/metrics", Role::client, [&](HttpRequest&, const Respond& respond) {
                Metrics metrics;
                measure_process(metrics, server);
                for (const auto& [name, local] : host.models()) {
                  measure_model(metrics, name, *local.model);
                }
                // A node that follows a coordinator takes no checkpoint by itself.
                if (!host.follows()) measure_checkpoints(metrics, checkpoints.list());
                reporter.measure(metrics);
                respond(HttpResponse{.body = metrics.text(),
                                     .content_type = "text/plain; version=0.0.4; charset=utf-8"});
              }});
}

}  // namespace fedbandit
