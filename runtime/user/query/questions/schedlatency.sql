-- SPDX-License-Identifier: GPL-2.0-or-later

CREATE TEMP VIEW cases AS
SELECT CASE cause WHEN 'preemption' THEN 'after preemption' ELSE 'after wakeup' END AS kind,
       latency_ns AS time_ns, end_ns - latency_ns AS start_ns, tid, thread, owner, stack
FROM waits
WHERE latency_ns IS NOT NULL;
