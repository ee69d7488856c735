-- SPDX-License-Identifier: GPL-2.0-or-later
-- The tables of tapset/latency.stp, over the view `cases` that a question has made.

CREATE TEMP TABLE buckets AS
SELECT kind, power_of_two_below(time_ns) AS bucket, count(*) AS count, sum(time_ns) AS total,
       min(time_ns) AS least, max(time_ns) AS most, total(1.0 * time_ns * time_ns) AS squares
FROM cases
GROUP BY kind, bucket;

CREATE TEMP VIEW kinds AS
SELECT kind, sum(count) AS count, sum(total) AS total, min(least) AS least, max(most) AS most,
       total(squares) AS squares
FROM buckets
GROUP BY kind;

-- table: latency
SELECT kind, count, total / 1e3 AS total_us, least / 1e3 AS min_us, total / count / 1e3 AS mean_us,
       most / 1e3 AS max_us, deviation(count, total, squares) / 1e3 AS deviation_us
FROM kinds
ORDER BY total DESC, kind
LIMIT :top;

-- table: histogram
SELECT kind, bucket / 1e3 AS from_us, buckets.count AS count,
       substr('########################################', 1, 1 + 39 * buckets.count / longest.count) AS bar
FROM (SELECT * FROM kinds ORDER BY total DESC, kind LIMIT 4) AS longest JOIN buckets USING (kind)
ORDER BY longest.total DESC, kind, bucket;

-- table: worst
SELECT kind, time_ns / 1e3 AS time_us, start_ns / 1e9 AS at_seconds, tid, thread
FROM cases
ORDER BY time_ns DESC
LIMIT 10;

-- A case counts whole, at its end.
-- weights
SELECT owner, stack, kind, time_ns, start_ns + time_ns, start_ns + time_ns FROM cases;
