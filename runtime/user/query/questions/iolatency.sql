-- SPDX-License-Identifier: GPL-2.0-or-later

CREATE TEMP VIEW cases AS
SELECT name AS kind, time_ns, start_ns, tid, thread, owner, 0 AS stack
FROM syscalls
WHERE name IN ('read', 'pread64', 'readv', 'preadv', 'preadv2', 'write', 'pwrite64', 'writev', 'pwritev',
               'pwritev2', 'sendfile', 'splice', 'copy_file_range', 'open', 'openat', 'openat2', 'creat',
               'fsync', 'fdatasync', 'sync', 'syncfs', 'sync_file_range', 'msync')
UNION ALL
SELECT disk || ' ' || operation, time_ns, start_ns, tid, thread, owner, 0 FROM block_io;
