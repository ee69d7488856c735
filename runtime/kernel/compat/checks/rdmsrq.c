/* Kernel commit c435e608cf59 renamed rdmsrl(). */
#include <asm/msr.h>

void check(u64 *value)
{
	rdmsrq(MSR_FS_BASE, *value);
}
