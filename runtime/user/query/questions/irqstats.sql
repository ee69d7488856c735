-- SPDX-License-Identifier: GPL-2.0-or-later

CREATE TEMP VIEW cases AS
SELECT name AS kind, time_ns, start_ns, tid, thread, owner, 0 AS stack FROM interrupts;
