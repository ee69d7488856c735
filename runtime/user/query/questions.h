/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The questions that spile-report answers. */
#pragma once

#include "lib/cli/completion.h"
#include "runtime/user/query/request.h"

/* Prints each question with a line on what it answers. */
void questions_list(void);
/* Offers their names. */
void questions_complete(struct completion *completion);
/* Loads the capture, prints the answer and writes the reports. */
bool questions_answer(const struct request *request, GError **error);
