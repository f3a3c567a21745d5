# Alert rules for the metrics at Flower's /metrics. docs/operations.md says what to do about each.
groups:
  - name: chunkmill
    rules:
      - alert: ChunkmillBlind
        expr: absent(chunkmill_redis_up == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: Redis does not answer, or Flower is not being scraped.
      - alert: ChunkmillNoWorker
        expr: chunkmill_worker_slots == 0 and chunkmill_queue_messages > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Work waits in the {{ $labels.queue }} queue, and no worker listens to it."
      - alert: ChunkmillBatchIsOld
        expr: chunkmill_oldest_batch_age_seconds > 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A batch has been under way for over half an hour.
      - alert: ChunkmillJobFailed
        expr: increase(chunkmill_jobs_finished_total{state="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A job failed. `chunkmill status` says why.
      - alert: ChunkmillManyDocumentsFail
        expr: >
          increase(chunkmill_documents_total{outcome="failed"}[30m])
          > ignoring (outcome) (10 + 0.05 * increase(chunkmill_documents_total{outcome="chunked"}[30m]))
        labels: {severity: warning}
        annotations:
          summary: More than one document fails for every twenty that are chunked.
      - alert: ChunkmillKeepsRecovering
        expr: increase(chunkmill_recoveries_total[15m]) > 20
        labels: {severity: warning}
        annotations:
          summary: "Work is often started again, cause: {{ $labels.cause }}."
      - alert: ChunkmillCallbacksUndelivered
        expr: chunkmill_failing_callbacks > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A callback's receiver does not take its events.
      - alert: ChunkmillScheduleProblem
        expr: chunkmill_schedule_problems > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A schedule has a problem. `chunkmill schedule list` names it.
