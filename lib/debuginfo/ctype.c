#include "lib/debuginfo/ctype.h"

#include <string.h>

static struct ctype *completed(struct ctype *type)
{
	if (!type->completed) {
		type->completed = true;
		type->source->complete(type);
	}
	return type;
}

struct ctype *ctype_target(struct ctype *type)
{
	return completed(type)->target;
}

bool ctype_find_member(struct ctype *record, const char *name, struct ctype_member *found)
{
	LIST_FOR_EACH(member, completed(record)->members) {
		if (!strcmp(member.name, name)) {
			*found = member;
			return true;
		}
		if (!*member.name && ctype_find_member(member.type, name, found)) {
			found->bit_offset += member.bit_offset;
			return true;
		}
	}
	return false;
}

void ctype_offer_member_names(struct ctype *record, struct suggestion *suggestion)
{
	LIST_FOR_EACH(member, completed(record)->members) {
		if (*member.name)
			suggestion_offer(suggestion, member.name);
		else
			ctype_offer_member_names(member.type, suggestion);
	}
}
