-- SPDX-License-Identifier: GPL-2.0-or-later
-- The time that Spile itself took is counted among the states, but is no step to be fixed.

-- GROUP BY would first sort all the stretches.
CREATE TEMP TABLE sums(owner, state, stack, waiter, total, first, PRIMARY KEY (owner, state, stack, waiter)) WITHOUT ROWID;
INSERT INTO sums SELECT owner, state, ifnull(stack, 0), ifnull(waiter, ''), time_ns, start_ns FROM critical_path WHERE true
ON CONFLICT (owner, state, stack, waiter) DO UPDATE SET total = total + excluded.total, first = min(first, excluded.first);

CREATE TEMP TABLE parts AS
SELECT owner, state, stack, nullif(waiter, '') AS waiter, pid, tid, process, thread, command, total, first
FROM sums JOIN (SELECT DISTINCT owner, pid, tid, process, thread, command FROM critical_path) USING (owner);

-- A thread's running is one step, and so is its waiting for a CPU. Each shows its heaviest stack.
-- table: steps
WITH keyed AS (SELECT *, CASE WHEN state IN ('running', 'cpu') THEN 0 ELSE stack END AS place
               FROM parts WHERE state != 'spile'),
     steps AS (SELECT owner, state, place, sum(total) AS whole, min(first) AS first
              FROM keyed GROUP BY owner, state, place),
     heaviest AS (SELECT *, max((stack != 0) * total) FROM keyed GROUP BY owner, state, place)
SELECT whole / 1e6 AS time_ms, 100.0 * whole / :elapsed AS path_percent, steps.state AS state,
       steps.first / 1e9 AS first_seconds, tid, thread, waiter AS awaited_by, command, stack AS frames
FROM steps JOIN heaviest
ON steps.owner = heaviest.owner AND steps.state = heaviest.state AND steps.place = heaviest.place
ORDER BY whole DESC
LIMIT :top;

-- table: states
SELECT sum(total) / 1e6 AS time_ms, 100.0 * sum(total) / :elapsed AS path_percent, state
FROM parts
GROUP BY state
ORDER BY time_ms DESC;

-- These are the processes with the most time on the path, in the order in which it came to them.
-- table: chain
SELECT * FROM (
    SELECT min(first) / 1e9 AS first_seconds, sum(total) / 1e6 AS time_ms,
           100.0 * sum(total) / :elapsed AS path_percent, pid, process
    FROM parts
    WHERE state != 'spile'
    GROUP BY pid, process
    ORDER BY time_ms DESC
    LIMIT :top)
ORDER BY first_seconds;
