/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Whether the name that a script gives, the pattern, means a C++ or Rust function. */
#pragma once

#include "lib/names/cxx_name.h"

/*
 * How much a pattern may leave out. Each level allows what those before it do. A search goes on to
 * the next only if it has found nothing, so a name that is complete means just that function.
 */
enum cxx_leniency {
	/*
	 * Lists of arguments or parameters, ABI tags, and inline and anonymous namespaces may be
	 * left out. So may all of the scopes together.
	 */
	CXX_OMITS_DETAILS,
	CXX_OMITS_OUTER_SCOPES, /* Box::get for ns::Box::get */
	CXX_SHORTENS_TYPES, /* vector<int> for std::vector<int, std::allocator<int> > */
	CXX_OMITS_QUALIFIERS, /* get(int) for get(int) const */
	/* ns::get for ns::other::get. A symbol does not say which namespaces are inline. */
	CXX_OMITS_INNER_SCOPES,
};

bool cxx_name_matches(const struct cxx_name *pattern, const struct cxx_name *function,
		      enum cxx_leniency leniency);
/* Whether the words match, whatever the arguments and the parameters. */
bool cxx_word_matches(const struct cxx_part *pattern, const struct cxx_part *part);
