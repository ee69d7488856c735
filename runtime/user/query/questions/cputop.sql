-- SPDX-License-Identifier: GPL-2.0-or-later
-- A thread goes by the names of its latest run, which max() picks: later names have a higher owner.

-- GROUP BY would first sort all the runs.
CREATE TEMP TABLE used(cpu INTEGER PRIMARY KEY, busy INTEGER);
INSERT INTO used SELECT cpu, time_ns FROM runs WHERE true ON CONFLICT (cpu) DO UPDATE SET busy = busy + excluded.busy;

-- table: threads
SELECT 100.0 * busy / :elapsed AS cpu_percent, busy / 1e6 AS time_ms, pid, tid, thread
FROM (SELECT sum(time_ns) AS busy, max(owner), pid, tid, thread FROM runs GROUP BY thread_id)
WHERE busy > 0
ORDER BY busy DESC, tid
LIMIT :top;

-- table: cpus
WITH RECURSIVE numbers(cpu) AS (SELECT 0 UNION ALL SELECT cpu + 1 FROM numbers WHERE cpu + 1 < :cpus)
SELECT cpu, 100.0 * ifnull(busy, 0) / :elapsed AS cpu_percent, ifnull(busy, 0) / 1e6 AS time_ms
FROM numbers LEFT JOIN used USING (cpu)
ORDER BY cpu;

-- weights
SELECT owner, 0, 'CPU ' || cpu, time_ns, start_ns, end_ns FROM runs;
