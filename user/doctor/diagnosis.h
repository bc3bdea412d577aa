/* SPDX-License-Identifier: GPL-2.0-only */
/* From facts to causes and their remedies. It looks at nothing else. */
#ifndef DOCTOR_DIAGNOSIS_H
#define DOCTOR_DIAGNOSIS_H

#include "doctor/facts.h"

enum severity {
	SEVERITY_OK,
	SEVERITY_WARNING, /* it can record, but not everything or not for long */
	SEVERITY_PROBLEM, /* it cannot record */
};

struct verdict {
	const char *check;
	enum severity severity;
	const char *cause; /* a word for scripts; NULL if all is well */
	char *message;
	GPtrArray *commands; /* that mend it, in order */
};

/* An array of struct verdict, without the checks that do not apply. */
GArray *diagnose(const struct facts *facts);

#endif
