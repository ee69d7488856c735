#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs trigger_events.stp in the guest.

# between START STOP STARTER STOPPER: runs the two commands that cause the triggers' events, among numbered calls.
between() {
	spile-run "$MODULE" --start-on="$1" --stop-on="$2" \
		-c "sh -c 'n() { kill -0 90000\$1 2>&-; }; n 1; $3; n 2; n 3; $4; n 4; sleep 5'" 2>events.log
	tail -1 events.log
}

ln -s /bin/true /tmp/a-very-long-program-name
ln -s /tmp /tmp/link
ln -s "$(command -v spile-mark)" /tmp/spile-mark

between exec:true exec:true '/bin/false; /bin/true' /bin/true
between exit:a-very-long-program-name exit:/bin/false '/bin/false; /tmp/a-very-long-program-name' /bin/false
between open:/tmp/link/new open:/etc/passwd ': </etc/passwd; : >/tmp/wen; n 0; : >/tmp/new' 'cd /etc; : <passwd'
between mark:go mark:halt 'spile-mark gone; spile-mark halt; n 0; setpriv --reuid=4242 /tmp/spile-mark go' \
	'spile-mark halt'
