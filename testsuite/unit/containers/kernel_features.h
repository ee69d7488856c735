/* SPDX-License-Identifier: GPL-2.0-or-later */
/* kbuild writes a header of this name for each kernel. In user space it has nothing to say. */
