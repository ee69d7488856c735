-- SPDX-License-Identifier: GPL-2.0-or-later
-- The tables of tapset/latency.stp, over the view `cases` that a question has made.

-- As for @percentile, each power of two is cut into 32 slices, so that a slice's middle is within 2% of its cases.
CREATE TEMP TABLE slices AS
SELECT kind, count(*) AS count, sum(time_ns) AS total, min(time_ns) AS least, max(time_ns) AS most,
       total(1.0 * time_ns * time_ns) AS squares
FROM cases
GROUP BY kind, time_ns & -max(1, power_of_two_below(time_ns) / 32);

CREATE TEMP VIEW buckets AS
SELECT kind, power_of_two_below(least) AS bucket, sum(count) AS count
FROM slices
GROUP BY kind, bucket;

-- `reached` is the percentage of the kind's cases that are in this slice or a faster one, rounded down.
CREATE TEMP VIEW ranked_slices AS
SELECT *, least + (most - least) / 2 AS middle,
       100 * sum(count) OVER (PARTITION BY kind ORDER BY least) / sum(count) OVER (PARTITION BY kind) AS reached
FROM slices;

CREATE TEMP VIEW kinds AS
SELECT kind, sum(count) AS count, sum(total) AS total, min(least) AS least, max(most) AS most,
       total(squares) AS squares, min(middle) FILTER (WHERE reached >= 50) AS p50,
       min(middle) FILTER (WHERE reached >= 90) AS p90, min(middle) FILTER (WHERE reached >= 99) AS p99
FROM ranked_slices
GROUP BY kind;

-- table: latency
SELECT kind, count, total / 1e3 AS total_us, least / 1e3 AS min_us, total / count / 1e3 AS mean_us,
       most / 1e3 AS max_us, deviation(count, total, squares) / 1e3 AS deviation_us,
       p50 / 1e3 AS p50_us, p90 / 1e3 AS p90_us, p99 / 1e3 AS p99_us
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
