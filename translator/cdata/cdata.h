/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Turns what a script says of C data ($variables, @cast, @var, @entry) into ordinary expressions:
 * loads, stores, arithmetic and calls of intrinsics, with each offset as a number. No later pass
 * knows a C type, and the generated C includes none of the kernel's headers.
 *
 * This is how $file->f_inode->i_ino becomes two loads:
 *
 * 1. The root, $file, is looked up in the scope of the handler's site (roots.c). That gives a
 *    struct c_variable: a type, and a formula for where it is, such as one register
 *    (lib/ctypes/variable.h).
 * 2. The variable becomes a struct place, which stands for a C object that has not been read, like
 *    an lvalue.
 * 3. Each "->" or "[ ]" moves the place (places.c). A member only adds to its offset. Following a
 *    pointer reads the place, and starts a new one at that value: so the first "->" reads the
 *    register (formulas.c), and the second makes a load of f_inode.
 * 4. The last place is read, written, printed (pretty.c), or has its address taken. Here that is
 *    the load of i_ino.
 *
 * A load is checked when it runs, so a wild pointer is a script error and never a fault. A place
 * knows whether it is in user space from its root's binary, and so does each place that is reached
 * from it.
 *
 * The pipeline calls the four functions below in their order, and these hold throughout:
 *
 * - After specialize_handlers(), all the sites of a handler read their variables by the same code,
 *   so the first site stands for them all.
 * - What cannot be found becomes an EXPR_UNRESOLVED node that carries its diagnostic. That is an
 *   error only if the node survives the removal of dead code: scripts guard such code with
 *   @defined, and aliases set variables that a handler may never read.
 * - @defined and the inference of pointers' types (pointers.c) lower an expression only to see the
 *   outcome. Such a trial adds nothing to the program.
 * - In a return probe a function's variables are gone. So they are read, as @entry() is, by a
 *   second handler at the function's entry, which saves the values (entry.c).
 */
#pragma once

#include "translator/driver/compilation.h"
#include "translator/elab/program.h"

/*
 * Splits each handler whose sites would not read their $variables by the same code. A handler that
 * needs its site also gets its own copy of each function that does.
 */
void specialize_handlers(struct compilation *compilation, struct program *program);

/*
 * Replaces @defined by 0 or 1. Returns whether it left any for later: those that ask about a typed
 * pointer in a script's variable are decided only with `follow_pointers`.
 */
bool decide_defined(struct compilation *compilation, struct program *program, bool follow_pointers);

/* Replaces every access to C data by its expression, or by an unresolved node. */
void lower_c_data(struct compilation *compilation, struct program *program);

/* Reports what is left unresolved, or under --skip-badvars makes it 0. */
void report_unresolved(struct compilation *compilation, struct program *program);
