-- SPDX-License-Identifier: GPL-2.0-or-later

-- table: calls
SELECT count(*) AS count, pid, process, name AS call
FROM syscalls
GROUP BY pid, process, name
ORDER BY count DESC, pid, name
LIMIT :top;

-- table: failures
SELECT count(*) AS count, name AS call, error
FROM syscalls
WHERE error IS NOT NULL
GROUP BY name, result
ORDER BY count DESC, name
LIMIT :top;

CREATE TEMP VIEW cases AS
SELECT name AS kind, time_ns, start_ns, tid, thread, owner, 0 AS stack FROM syscalls;
