# promtool test rules deploy/prometheus/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: chunkmill_redis_up, values: 1x20 0x10}
      - {series: 'chunkmill_worker_slots{queue="extract"}', values: 0x30}
      - {series: 'chunkmill_worker_slots{queue="chunk"}', values: 2x30}
      - {series: 'chunkmill_queue_messages{queue="extract"}', values: 4x30}
      - {series: 'chunkmill_queue_messages{queue="chunk"}', values: 4x30}
      - {series: 'chunkmill_documents_total{outcome="chunked"}', values: 0+100x30}
      - {series: 'chunkmill_documents_total{outcome="failed"}', values: 0+1x20 100+100x9}
    alert_rule_test:
      - {eval_time: 20m, alertname: ChunkmillBlind, exp_alerts: []}
      - eval_time: 25m
        alertname: ChunkmillBlind
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: "Redis does not answer, or Flower is not being scraped."}
      - eval_time: 10m
        alertname: ChunkmillNoWorker
        exp_alerts:
          - exp_labels: {severity: critical, queue: extract}
            exp_annotations: {summary: "Work waits in the extract queue, and no worker listens to it."}
      - {eval_time: 20m, alertname: ChunkmillManyDocumentsFail, exp_alerts: []}
      - eval_time: 30m
        alertname: ChunkmillManyDocumentsFail
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: More than one document fails for every twenty that are chunked.}
