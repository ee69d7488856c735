-- SPDX-License-Identifier: GPL-2.0-or-later
-- A program that was there before the recording is listed only if it ran or ended.

-- table: processes
SELECT CASE WHEN has_start THEN start_ns / 1e9 END AS start_seconds, time_ns / 1e6 AS time_ms,
       cpu_ns / 1e6 AS cpu_ms, pid, parent, ending, ifnull(command, process) AS command
FROM programs
WHERE has_start OR cpu_ns OR ending IS NOT NULL
ORDER BY start_ns, pid
LIMIT :top;

-- weights
SELECT owner, 0, command, time_ns, start_ns, end_ns FROM programs WHERE has_start OR cpu_ns OR ending IS NOT NULL;
