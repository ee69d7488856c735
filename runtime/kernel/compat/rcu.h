/* Every kernel exports these, but declares them in a header of its own that modules do not get. */
#pragma once

void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);
