/* Ctrl-C and its kin. */
#pragma once

/*
 * Returns a descriptor that becomes readable at the first such signal. One that comes well after
 * the first ends the process at once. Must come before any other thread is started.
 */
int interrupt_watch(void);
