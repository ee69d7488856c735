-- SPDX-License-Identifier: GPL-2.0-or-later

-- table: capture
SELECT key, value FROM facts;

-- table: marks
SELECT end_ns / 1e9 AS at_seconds, name FROM marks ORDER BY end_ns LIMIT :top;

-- table: busiest
SELECT 100.0 * busy / :elapsed AS cpu_percent, busy / 1e6 AS time_ms, process
FROM (SELECT process, sum(cpu_ns) AS busy FROM programs GROUP BY process)
WHERE busy > 0
ORDER BY busy DESC
LIMIT :top;
